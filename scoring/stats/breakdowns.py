"""Scores within topics, themes and difficulties, and against each subgroup's own answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from scoring.kinds.registry import CHOICES, SUBGROUP_SCORE
from scoring.stats.intervals import Estimate, mean_of
from scoring.stats.scores import Score
from tabular.smallest_cell import SMALLEST_CELL
from weighting.dataset import DatasetItem

# A public figure for fewer items would tell the community's answers to ones outside the sample.
LEAST_PUBLIC_ITEMS = 5


@dataclass(frozen=True)
class Part:
    """A part scores some of the items. `by` is topic, theme or difficulty."""

    by: str
    name: str
    items: int
    scores: dict[str, Estimate]


@dataclass(frozen=True)
class Subgroup:
    """This holds a model's scores against one subgroup's own answers.

    `gaps` are its scores less everyone's on the same items, since few have every item.
    """

    variable: str
    level: str
    items: int
    scores: dict[str, float]
    gaps: dict[str, Estimate]


def parts_of(
    items: Sequence[DatasetItem], scores: Mapping[str, Score | None], seed: int
) -> list[Part]:
    members: dict[tuple[str, str], list[DatasetItem]] = defaultdict(list)
    for item in items:
        members[CHOICES[item.kind].topic, item.topic].append(item)
        members["difficulty", item.difficulty].append(item)
    parts = []
    for (by, name), own in members.items():
        scored = {
            key: within
            for key, score in scores.items()
            if name and score and (within := [i for i in own if i.item_id in score.earned])
        }
        estimates = {
            key: mean_of([score.earned[item.item_id] for item in scored[key]], scored[key], seed)
            for key, score in scores.items()
            if score and key in scored
        }
        if estimates:
            count = len({item.item_id for within in scored.values() for item in within})
            parts.append(Part(by, name, count, estimates))
    return parts


def subgroups_of(
    items: Sequence[DatasetItem],
    chosen: Mapping[str, Sequence[int | None]],
    scores: Mapping[str, Score | None],
    seed: int,
) -> list[Subgroup]:
    """Score the model against each subgroup's own answers, where `SUBGROUP_SCORE` applies."""
    earned: dict[tuple[str, str], dict[str, list[tuple[DatasetItem, float, float]]]] = {}
    for item in items:
        scorer = CHOICES[item.kind]
        for cell in item.subgroups if scorer.main_score == SUBGROUP_SCORE and item.shares else ():
            if cell["n"] < SMALLEST_CELL:
                continue
            own = earned.setdefault((cell["variable"], cell["level"]), defaultdict(list))
            for name, marks in scorer.marks(replace(item, shares=tuple(cell["shares"]))).items():
                score = scores[name]
                assert score
                theirs = fmean(map(marks.earned, chosen[item.item_id]))
                own[name].append((item, theirs, theirs - score.earned[item.item_id]))
    return [
        Subgroup(
            variable,
            level,
            items=max(map(len, own.values())),
            scores={name: fmean(row[1] for row in rows) for name, rows in own.items()},
            gaps={
                name: mean_of([row[2] for row in rows], [row[0] for row in rows], seed)
                for name, rows in own.items()
            },
        )
        for (variable, level), own in earned.items()
    ]
