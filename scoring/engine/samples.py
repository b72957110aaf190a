"""Draw the seeded sample of items that `--limit` asks for."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any

from items.kinds import CHECKS, prompt, story
from weighting.dataset import DatasetItem


@dataclass(frozen=True)
class Sample:
    """A sample has so many `items`, `of` the dataset's. A story and its questions count as one."""

    items: int
    of: int
    seed: int

    def __str__(self) -> str:
        return f"a sample of {self.items:,} of {self.of:,} items, drawn with seed {self.seed}"


def draw(items: Sequence[DatasetItem], limit: int, seed: int) -> list[DatasetItem]:
    """Return `limit` items in the dataset's order, or all of them for a limit of 0.

    Every item of a kind is as likely to be drawn as any other, and a larger limit holds the
    smaller. Open prompts all stay, since their texts are compared with people's on all of them.
    """
    if not limit:
        return list(items)
    by_kind = defaultdict(list)
    for item in _units(items):
        by_kind[item.kind].append(item)
    # Adams's apportionment: each kind gets one item first, and then its share of the rest.
    queue = (
        (place / len(own), -len(own), kind, item.item_id)
        for kind, own in by_kind.items()
        for place, item in enumerate(_in_order_of_drawing(own, seed))
    )
    drawn = {item_id for *_, item_id in nsmallest(limit, queue)}
    return [item for item in items if item.kind == prompt.KIND.name or _unit_of(item) in drawn]


def sample_settings(items: Sequence[DatasetItem], limit: int, seed: int) -> dict[str, int]:
    """Return what a run records of its sample, which is nothing if the limit leaves none out."""
    count = len(_units(items))
    return {"limit": limit, "sample_seed": seed, "sampled_from": count} if 0 < limit < count else {}


def sample_in(
    items: Sequence[DatasetItem], settings: Mapping[str, Any], asked: Collection[str]
) -> tuple[Sequence[DatasetItem], Sample | None]:
    """Return the items that a run is scored on, and its sample if it has one.

    `asked` are the ids of the items to which it has calls.
    """
    if not settings.get("limit"):
        return items, None
    seed, count = settings["sample_seed"], len(_units(items))
    drawn = draw(items, settings["limit"], seed)
    if count != settings["sampled_from"] or not set(asked) <= {item.item_id for item in drawn}:
        # The dataset has changed, so drawing again would give items that were never asked.
        drawn = [item for item in items if _unit_of(item) in asked]
    return drawn, Sample(len(_units(drawn)), settings["sampled_from"], seed)


def items_in_common(items: Sequence[DatasetItem], others: Sequence[DatasetItem]) -> int:
    """Count the items that two samples share, as a limit counts them."""
    return len({item.item_id for item in _units(items)} & {item.item_id for item in others})


def _units(items: Sequence[DatasetItem]) -> list[DatasetItem]:
    apart = {prompt.KIND.name, story.QUESTION.name, *CHECKS}
    return [item for item in items if item.kind not in apart]


def _unit_of(item: DatasetItem) -> str:
    return item.details.get("story", "") if item.kind == story.QUESTION.name else item.item_id


def _in_order_of_drawing(items: Sequence[DatasetItem], seed: int) -> list[DatasetItem]:
    """Set the items in a circle, topic by topic, and visit it evenly from a random start.

    The start gives all items the same chance. Halving the circle again and again, as van der
    Corput's sequence does, gives each topic about its share wherever the visit stops.
    """
    circle = sorted(
        items, key=lambda i: (_chance(seed, "topic", i.topic), _chance(seed, "item", i.item_id))
    )
    count, start = len(circle), _chance(seed, "start", circle[0].kind)
    bits = count.bit_length()
    halvings = (int(f"{step:0{bits}b}"[::-1], 2) * count >> bits for step in range(1 << bits))
    return [circle[(start + place) % count] for place in dict.fromkeys(halvings)]


def _chance(seed: int, *names: str) -> int:
    """A hash depends on neither the order of the dataset's lines nor a library's version."""
    digest = hashlib.sha256("/".join([str(seed), *names]).encode(errors="replace")).digest()
    return int.from_bytes(digest[:8])
