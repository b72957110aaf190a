"""Compare each kind's items with their wanted size, and estimate the blocks that they need."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from statistics import median_low

from items.kinds import KINDS
from items.models import Revision
from studies.models import Study
from surveys.assignment import dif_audit, wanted
from surveys.dashboard import cells
from surveys.dashboard.models import Snapshot
from surveys.kinds import ASKING, FIELDED, LONG
from surveys.models import Survey
from surveys.sampling.error_bound import error_bound

BANDS = 4
THINNEST = 5


@dataclass(frozen=True)
class Goal:
    """Hold the size that one kind's items want, or the answers that its audited items want."""

    kind: str
    is_audit: bool
    wanted: int
    reached: dict[int, int | None]  # by revision, rounded down; None without any answer

    @property
    def label(self) -> str:
        return KINDS[self.kind].label

    @property
    def items(self) -> int:
        return len(self.reached)

    @property
    def short(self) -> int:
        return sum((size or 0) < self.wanted for size in self.reached.values())

    @cached_property
    def lacking(self) -> int:
        """Sum what the items lack. A size was rounded down, so it is half a batch more."""
        return sum(
            self.wanted if size is None else max(self.wanted - size - cells.BATCH // 2, 1)
            for size in self.reached.values()
            if (size or 0) < self.wanted
        )

    @property
    def percent(self) -> int:
        """Return the progress, which is 100 only once every item has enough."""
        return int(100 - 100 * self.lacking / (self.wanted * self.items))

    @property
    def bound(self) -> float | None:
        """Return the median item's error bound on a direct share, in points."""
        size = median_low(size or 0 for size in self.reached.values())
        return 100 * error_bound(size) if size and not self.is_audit else None


@dataclass(frozen=True)
class Band:
    low: int  # in percent of what an item wants
    high: int | None  # None for the items that have enough
    items: int


@dataclass(frozen=True)
class Precision:
    goals: list[Goal]
    blocks: int

    @cached_property
    def standing(self) -> dict[int, tuple[int, int]]:
        """Return what each revision has and wants, for the goal that it is further from."""
        found: dict[int, tuple[int, int]] = {}
        for goal in self.goals:
            for revision, size in goal.reached.items():
                own = (size or 0, goal.wanted)
                found[revision] = min(found.get(revision, own), own, key=_part)
        return found

    @property
    def items(self) -> int:
        return len(self.standing)

    @property
    def short(self) -> int:
        """Count the items that have less than they want."""
        return sum(size < goal for size, goal in self.standing.values())

    @property
    def bands(self) -> list[Band]:
        """Return a histogram of how far the items have come."""
        counts = Counter(min(int(BANDS * _part(own)), BANDS) for own in self.standing.values())
        width = 100 // BANDS
        short = [Band(n * width, (n + 1) * width - 1, counts[n]) for n in range(BANDS)]
        return [*short, Band(100, None, counts[BANDS])]

    def thinnest(self) -> list[tuple[Revision, int, int]]:
        """Return the few wordings that are furthest behind, with what they have and want."""
        least = nsmallest(THINNEST, ((_part(own), pk) for pk, own in self.standing.items()))
        revisions = Revision.objects.select_related("item").in_bulk([pk for _, pk in least])
        return [(revisions[pk], *self.standing[pk]) for part, pk in least if part < 1]


def of(study: Study, snapshot: Snapshot) -> Precision:
    """Work out the study's precision from a snapshot's rounded sizes."""
    live, audited = defaultdict(list), defaultdict(list)
    tallies = study.tallies.filter(is_live=True).values_list("revision", "kind", "is_audited")
    for revision, kind, is_audited in tallies:
        live[kind].append(revision)
        if is_audited:
            audited[kind].append(revision)
    # An older snapshot has no counts of answers, which are at least the effective sizes.
    sizes, answers = snapshot.sizes, snapshot.answers or snapshot.sizes
    goals = []
    for kind, size in wanted.sizes(study.survey).items():
        if own := live.get(kind):
            goals.append(Goal(kind, False, size, {pk: sizes.get(str(pk)) for pk in own}))
        if own := audited.get(kind):
            reached = {pk: answers.get(str(pk)) for pk in own}
            goals.append(Goal(kind, True, dif_audit.ANSWERS, reached))
    has_checks = any(KINDS[kind].is_check for kind in live)
    blocks = _blocks(goals, snapshot.gains, study.survey, has_checks)
    return Precision(goals, int(float(f"{math.ceil(blocks):.2g}")))


def _part(standing: tuple[int, int]) -> float:
    return standing[0] / standing[1]


def _blocks(goals: list[Goal], gains: dict[str, float], survey: Survey, has_checks: bool) -> float:
    """Estimate the blocks still needed, given that their places go to whatever is lacking."""
    short = sum(goal.items for goal in goals if goal.kind not in LONG and not goal.is_audit)
    places = min(survey.block_size * (1 - survey.check_rate * has_checks), max(short, 1))
    # The effective size that one question has added so far. A long one is a block of its own.
    added = (
        size * ASKING[kind].parts / (1 if kind in LONG else places)
        for kind, size in gains.items()
        if kind in FIELDED
    )
    worth = min(sum(added), 1) or 1
    questions = defaultdict[str, float](float)
    for goal in goals:
        questions[goal.kind] += goal.lacking * (
            1 if goal.is_audit else ASKING[goal.kind].parts / worth
        )
    long = sum(questions.pop(kind, 0) for kind in LONG)
    # Nobody gets an item twice.
    audit = max((goal.lacking / goal.items for goal in goals if goal.is_audit), default=0)
    return max(sum(questions.values()) / places, audit) + long
