"""Simulate answers in sparse blocks, with differential functioning planted in known items."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from weighting.psychometrics.dif import Contrast
from weighting.psychometrics.rasch import Scores


@dataclass(frozen=True)
class Design:
    people: int
    items: int
    answers: tuple[int, int]  # the fewest and the most that a person gives
    planted: float = 0.1  # the share of items with DIF, half of them against each group
    shift: float = 1.0  # its size in logits
    gap: float = 0.5  # how much less the focal group knows, in standard deviations
    focal: float = 0.4
    slope_spread: float = 0  # of the logarithm of the items' slopes; the Rasch model has none
    guessing: float = 0
    is_one_sided: bool = False


@dataclass(frozen=True)
class Simulated:
    scores: Scores
    contrast: Contrast
    ability: np.ndarray
    is_planted: np.ndarray


def simulate(design: Design, seed: int) -> Simulated:
    """Draw people, items and answers as the design says. One seed gives one result."""
    rng = np.random.default_rng(seed)
    is_focal = rng.random(design.people) < design.focal
    ability = rng.normal(-design.gap * is_focal)
    counts = rng.integers(*design.answers, design.people, endpoint=True)
    person = np.repeat(np.arange(design.people), counts)
    item = np.concatenate([rng.choice(design.items, count, replace=False) for count in counts])
    places = np.arange(design.items)
    is_planted = places < round(design.planted * design.items)
    shift = design.shift * is_planted * (1 if design.is_one_sided else (-1) ** places)
    difficulty = rng.normal(-0.3, 1, design.items)[item] + shift[item] * is_focal[person]
    slope = rng.lognormal(0, design.slope_spread, design.items)[item]
    chance = design.guessing + (1 - design.guessing) * expit(slope * (ability[person] - difficulty))
    scores = Scores(person, item, rng.random(len(item)) < chance, design.people, design.items)
    return Simulated(scores, Contrast(~is_focal, is_focal), ability, is_planted)
