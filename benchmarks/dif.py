"""Whether DIF finds planted items in simulated sparse blocks, how often it errs, and how fast.

python benchmarks/dif.py [--seeds N]
"""

import argparse
import time
from dataclasses import replace

import numpy as np

from weighting.psychometrics import dif, rasch
from weighting.psychometrics.discrimination import discriminate
from weighting.psychometrics.simulation import Design, simulate

USUAL = Design(people=6000, items=400, answers=(5, 25))
LARGE = Design(people=6000, items=4000, answers=(96, 196))
DESIGNS = {
    "219 answers an item": replace(USUAL, answers=(5, 24)),
    "4,000 items, 219 answers an item": LARGE,
    "600 answers an item": replace(USUAL, items=150),
    "600, no gap in ability": replace(USUAL, items=150, gap=0),
    "600, a gap of 1 SD": replace(USUAL, items=150, gap=1),
    "600, no planted item": replace(USUAL, items=150, planted=0),
    "600, all against one group": replace(USUAL, items=150, is_one_sided=True),
    "600, unequal slopes and guessing": replace(USUAL, items=150, slope_spread=0.3, guessing=0.2),
    "600, the same with a gap of 1 SD": replace(
        USUAL, items=150, slope_spread=0.3, guessing=0.2, gap=1
    ),
}


def rates(design: Design, seed: int) -> list[float]:
    """The share of planted items found, of flags that are false, and of sound items at p < 0.05."""
    made = simulate(design, seed)
    tests = dif.compare(made.scores, dif.match(made.scores), [made.contrast])
    flagged, planted = tests["flagged"].to_numpy(), made.is_planted
    return [
        (flagged & planted).sum() / max(planted.sum(), 1),
        (flagged & ~planted).sum() / max(flagged.sum(), 1),
        (tests["p"][~planted] < 0.05).mean(),
        (tests["nonuniform_p"][~planted] < 0.05).mean(),
    ]


def time_large() -> None:
    made = simulate(LARGE, 0)
    start = time.process_time()
    model = rasch.fit(made.scores)
    fitted = time.process_time()
    dif.compare(made.scores, dif.match(made.scores, model), [made.contrast])
    compared = time.process_time()
    discriminate(made.scores, model.rest_ability(made.scores))
    print(
        f"\n{len(made.scores.right):,} answers, in CPU seconds: Rasch {fitted - start:.2f}, both"
        f" tests {compared - fitted:.2f}, discrimination {time.process_time() - compared:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    seeds = parser.parse_args().seeds
    print("| Design | Found | False discovery rate | Sound items at p < 0.05 | Non-uniform |")
    print("|---|---|---|---|---|")
    for name, design in DESIGNS.items():
        # The large design has ten times the items, so fewer runs are as precise.
        runs = max(seeds // 10, 2) if design is LARGE else seeds
        results = np.array([rates(design, seed) for seed in range(runs)])
        found, false, uniform, nonuniform = results.mean(0)
        error = results[:, 1].std(ddof=1) / np.sqrt(runs)
        cells = f"{found:.0%} | {false:.1%} ± {100 * error:.1f} | {uniform:.1%} | {nonuniform:.1%}"
        print(f"| {name} | {cells} |", flush=True)
    time_large()


if __name__ == "__main__":
    main()
