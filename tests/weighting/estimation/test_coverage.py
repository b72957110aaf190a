"""Intervals against a known population. `pytest -n0 -s` prints the figures in the manual."""

import numpy as np
import pytest

from tests.weighting.estimation import event_surveys
from tests.weighting.estimation.event_surveys import Scenario
from weighting.calibration.indicators import Indicators
from weighting.calibration.raking import rake
from weighting.estimation.answers import Answers
from weighting.estimation.shares import estimate
from weighting.estimation.variance import Design

LEVELS, PEOPLE, ITEMS, ANSWERS, EVENTS, SURVEYS = (4, 2, 3), 1200, 40, 219, 40, 100


def draw(rng, shares):
    return (rng.random((len(shares), 1)) > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)


def surveys(rng, following):
    """Samples in which some levels respond five times as readily as others, and think otherwise.

    At an event, the share `following` gives the answer of one member of the population.
    """
    cells = Indicators(tuple(np.indices(LEVELS).reshape(len(LEVELS), -1)), LEVELS)
    population = rng.dirichlet(np.full(len(cells.codes[0]), 20))
    eagerness = np.array([5, 3, 2, 1, 1, 2, 1, 1.5, 3])
    arriving = population * np.exp(cells.times(np.log(eagerness)))
    leanings = np.stack([cells.times(rng.normal(0, 0.2, sum(LEVELS))) for _ in range(ITEMS)])
    odds = np.exp(rng.normal(0, 0.7, (ITEMS, 1, 5)) + leanings[..., None] * np.arange(-2, 3))
    opinions = odds / odds.sum(axis=2, keepdims=True)
    truth = population @ opinions
    item = np.repeat(np.arange(ITEMS), ANSWERS)
    for _ in range(SURVEYS):
        cell = rng.choice(len(population), PEOPLE, p=arriving / arriving.sum())
        event = rng.integers(0, EVENTS, PEOPLE)
        who = np.concatenate([rng.choice(PEOPLE, ANSWERS, replace=False) for _ in range(ITEMS)])
        moods = draw(rng, np.repeat(truth, EVENTS, axis=0)).reshape(ITEMS, EVENTS)
        own = draw(rng, opinions[item, cell[who]])
        option = np.where(rng.random(len(who)) < following, moods[item, event[who]], own)
        people, base = cells.take(cell), np.ones(PEOPLE)
        weights = rake(people, base, cells.totals(population))
        yield Answers(who, 5 * item + option, np.full(ITEMS, 5)), weights, people, event, truth


def coverage(*, following=0, clustered=False, weighted=True):
    covered = []
    for answers, weights, people, event, truth in surveys(np.random.default_rng(1), following):
        base = np.ones(PEOPLE)
        design = Design(weights if weighted else base, base, people, event if clustered else None)
        found = estimate(answers, design)
        covered.append((found.low <= truth.ravel()) & (truth.ravel() <= found.high))
    print(f"{following=} {clustered=} {weighted=}: {np.mean(covered):.1%}")
    return np.mean(covered)


@pytest.mark.parametrize(("following", "clustered"), [(0, False), (0, True), (0.4, True)])
def test_intervals_cover_the_truth_95_times_in_100(following, clustered):
    assert 0.93 <= coverage(following=following, clustered=clustered) <= 0.97


def test_the_simulation_punishes_ignoring_the_weights_or_the_events():
    assert coverage(weighted=False) < 0.9
    assert coverage(following=0.4) < 0.91


@pytest.mark.parametrize(
    ("scenario", "least"),
    [
        (Scenario(12, alike=0.2), 0.93),
        (Scenario(40), 0.93),
        (Scenario(12, regions=4), 0.93),
        (Scenario(12, "lognormal", alike=0.2), 0.9),
        (Scenario(40, "giant"), 0.9),
        (Scenario(4, alike=0.2, alone=0.5), 0.9),
    ],
)
def test_shares_and_means_are_covered_at_few_and_unequal_events(scenario, least):
    """`benchmarks/intervals.py` is the long form of this."""
    shares, ratios = [], []
    for survey in event_surveys.surveys(scenario, 25, seed=3):
        for group in survey.groups.values():
            found, truth = estimate(survey.answers_of(group), survey.design), group.shares.ravel()
            shares.append((found.low <= truth) & (truth <= found.high))
            mean, error = survey.means(group)
            ratios.append(np.abs(mean - group.means) / error.half_width)
    assert min(np.mean(shares), np.mean(np.array(ratios) <= 1)) >= least
    # Intervals two thirds as wide would not do, so these are not needlessly wide.
    assert np.mean(np.array(ratios) <= 2 / 3) < least
