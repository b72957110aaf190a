"""Measure how often the 95% intervals cover the truth, in simulated surveys at events.

    python benchmarks/intervals.py [--surveys N] [--seed N]

A width is the median half-width over the one that would cover 95% if the error were known.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.weighting.estimation.event_surveys import ITEMS, Scenario, Survey, means_of, surveys
from weighting.calibration.raking import rake
from weighting.estimation.shares import estimate

SCENARIOS = {
    "12 equal": Scenario(12),
    "40 equal": Scenario(40),
    "12 lognormal": Scenario(12, "lognormal"),
    "40 lognormal": Scenario(40, "lognormal"),
    "12, one giant": Scenario(12, "giant"),
    "40, one giant": Scenario(40, "giant"),
    "12 equal, raked on 4 regions": Scenario(12, regions=4),
    "4 equal, half at none": Scenario(4, alone=0.5),
    "3 equal": Scenario(3),
}
LIKENESSES = (0, 0.05, 0.2)


def jackknife(survey: Survey) -> np.ndarray:
    """Return the means' standard errors from leaving out each event and raking again."""
    design = survey.design
    assert design.indicators
    count = design.degrees_of_freedom + 1
    if count > 100:
        return np.full(ITEMS, np.nan)
    bases = (np.where(design.clusters == event, 1e-9, 1) for event in range(count))
    means = [means_of(survey.answers, rake(design.indicators, d, survey.targets)) for d in bases]
    return np.sqrt((count - 1) * np.var(means, axis=0))


def intervals(survey: Survey) -> dict[str, tuple[np.ndarray, ...]]:
    """Return the truth, the estimates and both ends of each kind of interval."""
    found = {}
    for name, group in survey.groups.items():
        shares = estimate(survey.answers_of(group), survey.design)
        found[f"shares, {name}"] = group.shares.ravel(), shares.share, shares.low, shares.high
    for name, group in survey.groups.items():
        mean, error = survey.means(group)
        found[f"means, {name}"] = (
            group.means,
            mean,
            mean - error.half_width,
            mean + error.half_width,
        )
    everyone = survey.groups["everyone"]
    mean, error = survey.means(everyone)
    t = special.stdtrit(survey.design.degrees_of_freedom, 0.975)
    others = {
        "unclustered": replace(survey, design=survey.design.unclustered)
        .means(everyone)[1]
        .half_width,
        "plain t": t * error.se,
        "jackknife": t * jackknife(survey),
    }
    return found | {
        name: (everyone.means, mean, mean - half, mean + half) for name, half in others.items()
    }


def judge(scenario: Scenario, count: int, seed: int) -> dict[str, str]:
    """Return each kind's coverage and width, among the intervals that were given."""
    every = defaultdict(list)
    for survey in surveys(scenario, count, seed):
        for name, figures in intervals(survey).items():
            every[name].append(figures)
    row = {}
    for name, figures in every.items():
        # Items for everyone and items for a few alternate, and differ in their errors.
        truth, found, low, high = np.stack(figures, axis=1).reshape(4, count * ITEMS // 2, 2, -1)
        if not (given := np.isfinite(low)).any():
            continue
        needed = np.nanquantile(np.abs(found - truth), 0.95, axis=(0, 2))
        width = np.mean(np.nanmedian((high - low) / 2, axis=(0, 2)) / needed)
        row[name] = f"{100 * ((low <= truth) & (truth <= high))[given].mean():.1f} ({width:.2f})"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--surveys", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    args = parser.parse_args()
    for alike in LIKENESSES:
        rows = {
            name: judge(replace(scenario, alike=alike), args.surveys, args.seed)
            for name, scenario in SCENARIOS.items()
        }
        print(
            f"Simulated coverage in percent (and width), with {alike:.0%} of the variance by event"
        )
        print(pd.DataFrame(rows).T.fillna("").to_string(), flush=True)


if __name__ == "__main__":
    main()
