"""Time all differences at KorNAT's scale against R's `survey`, and compare their values.

    python -m benchmarks.weights.differences [--items N] [--rscript RSCRIPT]

R does the first N items, and its time is scaled to all. It exits with 1 if the values differ, or if
R's t tests take less than 100 times as long.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd

import weighting
from benchmarks.weights import synthetic
from benchmarks.weights.synthetic import ANSWERS, ITEMS, LEVELS, NAMES, PEOPLE

GOAL = 100
# Beside the five margins, these have no targets.
FURTHER_LEVELS = {"faith": 5, "orientation": 3, "work": 4, "place": 3, "parent": 2}
WAYS = {"by_tests": "svyttest", "by_totals": "svytotal and the delta method by hand"}
KEYS = ["item_id", "variable", "level"]


def write_survey(folder: Path) -> list[pd.DataFrame]:
    synthetic.write(folder, PEOPLE, ITEMS, ANSWERS)
    people, *others = (pd.read_csv(folder / f"{name}.csv") for name in NAMES)
    rng = np.random.default_rng(1)
    for name, count in FURTHER_LEVELS.items():
        levels = [f"{name} {number}" for number in range(count)]
        people[name] = rng.choice(levels, PEOPLE, p=rng.dirichlet(np.full(count, 4)))
    people.to_csv(folder / "respondents.csv", index=False)
    return [people, *others]


def compare(folder: Path, items: int, rscript: str) -> bool:
    frames, variables = write_survey(folder), ",".join([*LEVELS, *FURTHER_LEVELS])
    start = process_time()
    found = weighting.weigh(*frames, by=variables).differences
    ours = process_time() - start
    assert found is not None
    print(f"weighting.weigh: {len(found):,} differences in {ours:.1f} s of CPU")

    command = [rscript, Path(__file__).with_suffix(".R"), folder, items, variables]
    *times, raking, version = subprocess.check_output(list(map(str, command)), text=True).split()
    ratios, agree = [], True
    for (way, title), seconds in zip(WAYS.items(), times, strict=True):
        theirs = pd.read_csv(folder / f"{way}.csv").set_index(KEYS)
        own = found.set_index(KEYS).loc[theirs.index]
        # A side with one answer has no standard error here.
        gaps = (own[theirs.columns] - theirs)[own["n"] > 1].abs().max(skipna=False)
        agree &= bool((gaps < 1e-8).all())
        scaled = float(raking) + float(seconds) * ITEMS / items
        ratios.append(scaled / ours)
        print(
            f"R survey {version}, {title}: {scaled:,.0f} s, from {items} of {ITEMS:,} items; "
            f"{ratios[-1]:,.0f} times as long. Its {len(theirs):,} differences are within "
            f"{gaps['difference']:.0e}, and their errors within {gaps['se']:.0e}"
        )
    return agree and ratios[0] >= GOAL


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=20)
    parser.add_argument("--rscript", default="Rscript")
    chosen = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sys.exit(not compare(Path(scratch), chosen.items, chosen.rscript))
