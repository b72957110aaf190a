"""Measure the false discovery rate of differences between groups, on simulated surveys.

    python -m benchmarks.weights.false_discoveries [--harder] [--surveys N] [--items N] [--seed N]

It exits with 1 if a rate is over 5% by more than twice its own standard error.
"""

import argparse
import sys
from dataclasses import dataclass

import numpy as np
from scipy import special

from weighting.calibration.indicators import Indicators
from weighting.estimation.answers import Answers
from weighting.estimation.differences import FALSE_DISCOVERY_RATE, differences, q_values
from weighting.estimation.subgroups import Grouping
from weighting.estimation.variance import Design

PEOPLE = 1200
# The sample's shares. At 219 answers an item, the smallest levels have two to six.
SHARES = {"sex": (0.4, 0.6), "faith": (0.01, 0.03, 0.06, 0.1, 0.2, 0.6)}
# Everyone at an event has its region, so with 12 events the smallest sits in one.
REGIONS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3)
# The part of the variance behind an answer that is the person's leaning on all items.
OF_PERSON = 0.2
# In standard deviations, between the sexes, on a fifth of the items.
REAL_GAP = 0.8


@dataclass(frozen=True)
class Setting:
    """Describe a survey. `of_event` is the part of an answer's variance that an event shares."""

    events: int = 0
    unevenness: float = 0  # the standard deviation of the events' log sizes
    of_event: float = 0.1
    answers: int = 219


SETTINGS = {
    "No events": Setting(),
    "12 equal events": Setting(12),
    "12 unequal events": Setting(12, 1),
    "40 equal events": Setting(40),
    "40 unequal events": Setting(40, 1),
}
HARDER = {
    "No events, and everyone answers": Setting(answers=PEOPLE),
    "12 unequal, close-knit events": Setting(12, 1, of_event=0.3),
    "12 equal events, and everyone answers": Setting(12, answers=PEOPLE),
}


@dataclass(frozen=True)
class Rates:
    """Hold means over surveys. `usual` is the rate under t tests on the design's degrees alone."""

    false: float
    se: float
    found: float
    usual: float


def simulate(
    rng: np.random.Generator, setting: Setting, items: int, real: int
) -> tuple[list[Grouping], Answers, np.ndarray, Design]:
    """Draw a survey in which the sexes differ on the first `real` items, and nothing else differs.

    Items run from evenly split to nearly unanimous, and every third is scored right or wrong.
    """
    events, of_event, each = setting.events, setting.of_event, setting.answers
    sizes = rng.lognormal(0, setting.unevenness, events or PEOPLE)
    drawn = rng.choice(len(sizes), PEOPLE - len(sizes), p=sizes / sizes.sum())
    event = np.concatenate([np.arange(len(sizes)), drawn])
    codes = {name: rng.choice(len(p), PEOPLE, p=p) for name, p in SHARES.items()}
    codes["region"] = np.array(REGIONS)[event % len(REGIONS)]

    who = rng.random((items, PEOPLE)).argsort(axis=1)[:, :each].ravel()
    item = np.repeat(np.arange(items), each)
    view = (
        np.sqrt(of_event) * rng.normal(size=(len(sizes), items))[event[who], item]
        + np.sqrt(OF_PERSON) * rng.normal(size=PEOPLE)[who] * rng.choice([-1, 1], items)[item]
        + np.sqrt(1 - of_event - OF_PERSON) * rng.normal(size=len(who))
        + rng.uniform(-2, 2, items)[item]
        + REAL_GAP * (item < real) * (codes["sex"][who] - 0.5)
    )
    answers = Answers(who, 5 * item + np.digitize(view, [-1.2, -0.3, 0.3, 1.2]), np.full(items, 5))
    numbers = np.tile(np.arange(1.0, 6), (items, 1))
    numbers[2::3] = (0, 0, 0, 1, 1)

    base = rng.lognormal(0, 0.5, PEOPLE)
    weights = base * (PEOPLE / 2 / np.bincount(codes["sex"], base))[codes["sex"]]
    design = Design(weights, base, Indicators((codes["sex"],), (2,)), event if events else None)
    groupings = [
        Grouping(name, list(map(str, range(own.max() + 1))), own) for name, own in codes.items()
    ]
    return groupings, answers, numbers.ravel(), design


def rates(seed: int, surveys: int, setting: Setting, items: int, real: int) -> Rates:
    """Return the mean share of discoveries that are false, and of real differences found."""
    rng, outcomes = np.random.default_rng([seed, real]), []
    for _ in range(surveys):
        *survey, design = simulate(rng, setting, items, real)
        found = differences(*survey, design)
        is_real = np.outer([d.grouping.variable == "sex" for d in found], np.arange(items) < real)
        ours = np.array([each.q for each in found]) <= FALSE_DISCOVERY_RATE
        t = np.array([d.contrast.difference / d.contrast.se.clip(1e-9) for d in found])
        p = 2 * special.stdtr(design.degrees_of_freedom, -np.abs(t))
        usual = q_values(p) <= FALSE_DISCOVERY_RATE
        false = [(each & ~is_real).sum() / max(each.sum(), 1) for each in (ours, usual)]
        outcomes.append([*false, (ours & is_real).sum() / max(is_real.sum(), 1)])
    false, usual, found = np.transpose(outcomes)
    return Rates(false.mean(), false.std() / np.sqrt(surveys), found.mean(), usual.mean())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--harder", action="store_true", help="larger cells, or closer events")
    parser.add_argument("--surveys", type=int, default=200)
    parser.add_argument("--items", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args, is_met = parser.parse_args(), True
    for name, setting in (HARDER if args.harder else SETTINGS).items():
        for real in (0, args.items // 5):
            found = rates(args.seed, args.surveys, setting, args.items, real)
            is_met &= found.false <= FALSE_DISCOVERY_RATE + 2 * found.se
            print(
                f"{name}, {real} real: {found.false:.1%} ± {found.se:.1%} false, and "
                f"{found.found:.0%} found. Plain t tests: {found.usual:.0%} false",
                flush=True,
            )
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
