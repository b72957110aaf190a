"""Score a model's answers inside another harness, from the task's answer key.

A task carries a copy of this module. The formulas are those of `scoring.stats`.
"""

from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple, TypedDict

import numpy as np

from scoring.stats.habits import repeated, whole_distribution
from scoring.stats.similarity import among, similarity
from scoring.stats.skill import has_room, skills_of

SKILL = "_skill"  # follows a score's name


class Scale(TypedDict):
    """Hold the items on one scale, and the sum that the best constant earns on them.

    A choice has a constant under each prompt, and a distribution has one in all.
    """

    items: list[str]
    best_constant: list[float]


class Standard(TypedDict):
    """Hold what one score's skill is measured against."""

    best_possible: float
    scales: list[Scale]


class Community(TypedDict):
    """Hold the community's shares of one item, and the options that each measure compares."""

    shares: list[float]
    labels: list[str]
    places: dict[str, list[int]]


class AnswerKey(TypedDict):
    standards: dict[str, Standard]  # by score
    shares: dict[str, Community]  # by item


class Tally(NamedTuple):
    """Hold what one item earned under one score, and the model's habits there.

    Both lists go by prompt, as `Scale.best_constant` does.
    """

    item_id: str
    earned: list[float]
    habits: list[Sequence[Hashable]]


def choice_tallies(
    item_id: str, earned: Sequence[dict[str, float]], replies: Sequence[Hashable]
) -> dict[str, Tally]:
    """Return an item's tally under each score, from what its reply to each prompt earned."""
    return {
        name: Tally(item_id, [each[name] for each in earned], [(reply,) for reply in replies])
        for name in earned[0]
    }


def distribution_tallies(
    key: AnswerKey,
    item_id: str,
    orders: Sequence[Sequence[int]],
    by_slot: Sequence[Sequence[float] | None],
) -> dict[str, Tally]:
    """Return an item's tally under each measure. With no readable reply, it earns 0.

    `orders` and `by_slot` are those of `whole_distribution`.
    """
    if not (community := key["shares"].get(item_id)):
        return {}
    truth = np.array(community["shares"])
    model, habits = whole_distribution(orders, by_slot, community["labels"])
    model = np.zeros_like(truth) if model is None else model
    return {
        name: Tally(item_id, [similarity(name, among(model, own), among(truth, own))], [habits])
        for name, own in community["places"].items()
    }


def can_show_skill(standard: Standard) -> bool:
    """Tell whether any model could beat the best constant. Otherwise the score has no skill."""
    scales = standard["scales"]
    total = sum(fmean(scale["best_constant"]) for scale in scales)
    return has_room(total / sum(len(scale["items"]) for scale in scales), standard["best_possible"])


def skill_of(standard: Standard, tallies: Sequence[Tally]) -> float | None:
    """Return a score's skill from the tallies of all its items, if a constant is not perfect.

    What the model itself repeated counts as a constant too, so the key's is only the least.
    """
    by_id = {tally.item_id: tally for tally in tallies}
    total = 0.0
    for scale in standard["scales"]:
        own = [by_id[item_id] for item_id in scale["items"]]
        total += fmean(
            max(fixed, _best_habit(own, prompt))
            for prompt, fixed in enumerate(scale["best_constant"])
        )
    score = fmean(earned for tally in tallies for earned in tally.earned)
    levels = [score, total / len(tallies), standard["best_possible"]]
    skills = skills_of(*np.array(levels)[:, None])
    return None if skills is None else float(skills[0])


def _best_habit(tallies: Sequence[Tally], prompt: int) -> float:
    habits = repeated(
        (habit, row, tally.earned[prompt])
        for row, tally in enumerate(tallies)
        for habit in tally.habits[prompt]
    )
    return max((sum(each.values()) for each in habits), default=0.0)
