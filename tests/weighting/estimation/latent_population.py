"""A simulated population whose true shares are known, and surveys of it that arrive skewed.

Opinions follow an ordinal probit on three traits, which is not the model that civiq fits.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from weighting.calibration.indicators import Indicators
from weighting.calibration.raking import rake
from weighting.estimation.answers import Answers
from weighting.estimation.subgroups import Grouping
from weighting.estimation.variance import Design

SHARES = {"age": (0.4, 0.35, 0.25), "sex": (0.53, 0.47), "minority": (0.94, 0.06)}
EAGERNESS = np.array([3, 2, 1, 2, 1, 1, 1])
LEVELS = tuple(map(len, SHARES.values()))
CELLS = Indicators(tuple(np.indices(LEVELS).reshape(len(LEVELS), -1)), LEVELS)
POPULATION = np.exp(CELLS.times(np.log(np.concatenate(list(SHARES.values())))))
TRAITS, OPTIONS = 3, 5


@dataclass
class Survey:
    answers: Answers
    design: Design
    groupings: list[Grouping]
    truth: dict[tuple[str, str], np.ndarray]


def survey(
    seed, *, people=1500, items=150, each=219, structure=1, peculiar=0.1, events=0, is_skewed=True
):
    """Draw a population and one survey of it, with `each` answers an item.

    `structure` scales what items have in common, and `peculiar` is how far a level departs on
    one item. People at one of the `events` share a tenth of each trait's variance, and moods.
    """
    rng = np.random.default_rng(seed)
    means = np.column_stack([CELLS.times(rng.normal(0, 0.3, sum(LEVELS))) for _ in range(TRAITS)])
    slopes = structure * rng.normal(0, 0.45, (items, TRAITS))
    own = np.stack([CELLS.times(rng.normal(0, peculiar, sum(LEVELS))) for _ in range(items)])
    cuts = rng.normal(-1.4, 0.6, (items, 1)) + rng.uniform(0.3, 1, (items, OPTIONS - 1)).cumsum(1)
    together, mood = (0.1, 0.03) if events else (0, 0)

    centre = (slopes @ means.T + own)[:, :, None]
    below = ndtr((cuts[:, None] - centre) / np.sqrt(1 + (slopes**2).sum(axis=1))[:, None, None])
    by_cell = np.diff(below, prepend=0, append=1)
    inside = {("all", "all"): np.ones(len(POPULATION))} | {
        (variable, str(level)): codes == level
        for variable, codes in zip(SHARES, CELLS.codes, strict=True)
        for level in range(len(SHARES[variable]))
    }
    truth = {k: np.average(by_cell, 1, POPULATION * own).ravel() for k, own in inside.items()}

    arriving = POPULATION * np.exp(CELLS.times(np.log(EAGERNESS)) * is_skewed)
    cell = rng.choice(len(POPULATION), people, p=arriving / arriving.sum())
    event = rng.integers(0, max(events, 1), people)
    traits = means[cell] + _shared(rng, together, event, TRAITS)
    item = np.repeat(np.arange(items), each)
    who = np.concatenate([rng.choice(people, each, replace=False) for _ in range(items)])
    moods = rng.normal(0, mood**0.5, (items, max(events, 1)))
    opinion = (slopes[item] * traits[who]).sum(axis=1) + own[item, cell[who]]
    opinion += moods[item, event[who]] + rng.normal(0, (1 - mood) ** 0.5, len(who))
    option = (opinion[:, None] > cuts[item]).sum(axis=1)

    sample, base = CELLS.take(cell), np.ones(people)
    weights = rake(sample, base, CELLS.totals(POPULATION))
    return Survey(
        Answers(who, OPTIONS * item + option, np.full(items, OPTIONS)),
        Design(weights / weights.mean(), base, sample, event if events else None),
        [
            Grouping(variable, [str(level) for level in range(len(shares))], codes)
            for (variable, shares), codes in zip(SHARES.items(), sample.codes, strict=True)
        ],
        truth,
    )


def _shared(rng, part, event, count):
    """Standard normal traits, of whose variance `part` is common to an event."""
    common = rng.normal(0, part**0.5, (event.max() + 1, count))
    return common[event] + rng.normal(0, (1 - part) ** 0.5, (len(event), count))
