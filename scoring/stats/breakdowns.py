"""Scores within topics, themes and difficulties."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring.kinds.registry import CHOICES
from scoring.stats.intervals import Estimate, mean_of
from scoring.stats.scores import Score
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
