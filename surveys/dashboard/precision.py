"""Find the items short of the wanted effective size, and estimate the blocks that they need."""

import math
from collections import Counter
from dataclasses import dataclass
from heapq import nsmallest

from items.models import Revision
from studies.models import Study
from surveys.dashboard import cells
from surveys.dashboard.models import Snapshot
from surveys.kinds import FIELDED, LONG

MOST_BANDS = 8
THINNEST = 5


@dataclass(frozen=True)
class Band:
    low: int
    high: int | None  # None for the items that have enough
    items: int


@dataclass(frozen=True)
class Precision:
    wanted: int
    sizes: dict[int, int]  # of the items in the field, by revision
    blocks: int

    @property
    def short(self) -> int:
        """Count the items that are under the wanted size."""
        return sum(size < self.wanted for size in self.sizes.values())

    @property
    def bands(self) -> list[Band]:
        """Return a histogram of the items' effective sizes."""
        width = cells.BATCH * math.ceil(self.wanted / MOST_BANDS / cells.BATCH)
        counts = Counter(size // width for size in self.sizes.values() if size < self.wanted)
        return [
            *(
                Band(low, min(low + width, self.wanted) - 1, counts[low // width])
                for low in range(0, self.wanted, width)
            ),
            Band(self.wanted, None, len(self.sizes) - self.short),
        ]

    def thinnest(self) -> list[tuple[Revision, int]]:
        """Return the few wordings that are furthest under the wanted size, with their sizes."""
        least = nsmallest(THINNEST, ((size, pk) for pk, size in self.sizes.items()))
        revisions = Revision.objects.select_related("item").in_bulk([pk for _, pk in least])
        return [(revisions[pk], size) for size, pk in least if size < self.wanted]


def of(study: Study, snapshot: Snapshot) -> Precision:
    """Work out the study's precision from a snapshot's rounded sizes."""
    survey = study.survey
    live = study.tallies.filter(is_live=True, kind__in=FIELDED)
    sizes, lacking = {}, Counter[str]()
    for revision, kind in live.values_list("revision", "kind"):
        size = sizes[revision] = snapshot.sizes.get(str(revision), 0)
        if size < survey.wanted_size:
            # A size was rounded down, so on average it is half a batch more.
            lacking[kind] += max(survey.wanted_size - size - cells.BATCH // 2 * (size > 0), 1)
    # Blocks go on alternating when one kind has enough, so the slower kind decides.
    untried = _per_block(set(live.values_list("kind", flat=True)), survey.block_size)
    gains = {kind: snapshot.gains.get(kind) or untried[kind] for kind in untried}
    blocks = max((n / gains.get(kind, 1) for kind, n in lacking.items()), default=0)
    return Precision(survey.wanted_size, sizes, int(float(f"{math.ceil(blocks):.2g}")))


def _per_block(kinds: set[str], size: int) -> dict[str, float]:
    """Return how many questions of each kind a block holds. The long kinds share one place."""
    long, short = kinds & set(LONG), kinds - set(LONG)
    places = max(size - bool(long), 1)
    return {kind: 1 / len(long) if kind in long else places / len(short) for kind in kinds}
