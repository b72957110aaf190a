"""Measure the coverage and the false discovery rate of changes between two simulated waves.

    python benchmarks/changes.py [--samples N]

The young are 25% of the first wave and 65% of the second, and differ from the old on every item.
Each sample of people answers several questionnaires, whose changes are tested apart.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from governance.releases import waves as released
from tabular.frames import table_of
from tests.weighting.waves import TARGETS, draw, true_changes
from weighting.dataset import DatasetItem
from weighting.estimation.answers import Answers
from weighting.estimation.changes import by_wave
from weighting.estimation.differences import FALSE_DISCOVERY_RATE, q_values
from weighting.estimation.scores import scores_of
from weighting.inputs.files import Tables
from weighting.pipeline import weigh_tables
from weighting.run_options import Options
from weighting.wave_tables import change_rows, wave_cells

SEED, PEOPLE, OPTIONS = 7, 300, 5
# Each row is a questionnaire of 50 items. In half of them, ten items shift.
SHIFTS = np.tile([np.repeat([0.6, 0], [10, 40]), np.zeros(50)], (5, 1))
SAMPLES = {
    "Unclustered": {},
    "12 equal events": {"events": 12},
    "40 equal events": {"events": 40},
    "12 unequal events": {"events": 12, "unequal": True},
    "40 unequal events": {"events": 40, "unequal": True},
}
IDS = [f"q{number}" for number in range(SHIFTS.size)]
ITEMS = [DatasetItem(item_id=name, text="", options=tuple("12345")) for name in IDS]
SCORES = scores_of(ITEMS)
MEANS, AGREES = true_changes(SHIFTS.ravel())


def changes_of(people: pd.DataFrame, is_weighted: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the changes of one sample, as a run and as a release would give them."""
    frames = people.drop(columns=IDS), TARGETS
    tables = Tables(*(table_of(frame, "the sample", required=()) for frame in frames))
    run = weigh_tables(tables, Options(wave="wave"))
    columns = people[IDS].to_numpy() - 1 + OPTIONS * np.arange(len(IDS))
    answers = Answers(
        np.arange(len(people)).repeat(len(IDS)), columns.ravel(), np.full(len(IDS), OPTIONS)
    )
    design = replace(run.design, weights=np.ones(len(people)), indicators=None)
    found = by_wave(run.waves, answers, SCORES, run.design if is_weighted else design)
    rows = change_rows(found, found.changes[0], IDS).assign(truth=MEANS)
    if not is_weighted:
        yield "Mean, unweighted", rows
        return
    yield "Mean", rows
    agree = rows.filter(regex="^agree_").rename(columns=lambda name: name.removeprefix("agree_"))
    yield "Share who agree", agree.assign(truth=AGREES)
    records = [
        {"waves": [cell | released.rounded_means(cell) for cell in wave_cells(found, place, own)]}
        for place in range(len(IDS))
        for own in [slice(OPTIONS * place, OPTIONS * (place + 1))]
    ]
    published = pd.DataFrame(each["changes"][0] for each in released.with_changes(records, ITEMS))
    yield "Mean, as released", published.assign(truth=MEANS)


def judged(changes: pd.DataFrame) -> dict[str, float]:
    """Return the coverage, and over the questionnaires the false discovery rate and the power."""
    is_real = np.array([q_values(p) for p in changes["p"].to_numpy().reshape(SHIFTS.shape)])
    is_real, has_shift = is_real < FALSE_DISCOVERY_RATE, SHIFTS.any(axis=1)
    false = (is_real & (SHIFTS == 0)).sum(axis=1) / np.maximum(is_real.sum(axis=1), 1)
    return {
        "coverage": changes["truth"].between(changes["low"], changes["high"]).mean(),
        "FDR, some change": false[has_shift].mean(),
        "FDR, none change": false[~has_shift].mean(),
        "power": is_real[SHIFTS != 0].mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=60)
    count, rng = parser.parse_args().samples, np.random.default_rng(SEED)
    rows = [
        {"figure": figure, "sample": name, **judged(changes)}
        for name, sample in SAMPLES.items()
        for number in range(count)
        for people in [draw(rng, SHIFTS.ravel(), PEOPLE, **sample)]
        for is_weighted in ((True, False) if number < 5 else (True,))
        for figure, changes in changes_of(people, is_weighted)
    ]
    by_case = pd.DataFrame(rows).groupby(["figure", "sample"])
    print(f"Simulated, in percent, over {count} samples (five where unweighted):")
    print((100 * by_case.agg(["mean", "sem"])).round(1).to_string())


if __name__ == "__main__":
    main()
