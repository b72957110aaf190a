"""Time `civiq weigh` against its peers in Python, and at ten times the size.

    python -m benchmarks.weights.run [--peers PYTHON]

PYTHON has svy, weightipy, pandas and pyarrow. The table of waits has the comparison with R.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd

import weighting
from benchmarks.weights import synthetic
from benchmarks.weights.synthetic import ANSWERS, ITEMS, NAMES, PEOPLE

HERE = Path(__file__).parent
PEER_ITEMS = 100
READ = f"import pandas; [pandas.read_csv(name + '.csv') for name in {NAMES}]"
WEIGH = (
    "-m civiq weigh respondents.csv --targets targets.csv --responses responses.csv "
    "--items items.csv --out out"
)
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def best_of(times: int, work: Callable[[], object]) -> float:
    def once() -> float:
        start = perf_counter()
        work()
        return perf_counter() - start

    return min(once() for _ in range(times))


def output(*words: object, folder: Path | None = None) -> list[str]:
    return subprocess.check_output(list(map(str, words)), cwd=folder, text=True).split()


def process(folder: Path, times: int, *words: str) -> tuple[float, float]:
    """The least seconds that a Python process takes, and its peak in MB."""
    command = (sys.executable, "-c", MEASURE, sys.executable, *words)
    runs = [tuple(map(float, output(*command, folder=folder))) for _ in range(times)]
    return min(runs)[0], min(runs)[1] / 1000


def from_frames(folder: Path) -> tuple[float, float]:
    """The least seconds from data frames to standard errors, and the first of those errors."""
    frames = [pd.read_csv(folder / f"{name}.csv") for name in NAMES]
    seconds = best_of(5, lambda: weighting.weigh(*frames).distributions)
    return seconds, weighting.weigh(*frames).distributions["se"][0]


def of_peer(folder: Path, items: int, *command: object) -> tuple[float, float, str]:
    """A peer's seconds for all `items`, judged from some of them, its first error and version."""
    timed = min(PEER_ITEMS, items)
    raking, estimating, error, version = output(*command, folder, timed)
    return float(raking) + float(estimating) * items / timed, float(error), version


def estimates(folder: Path, args: argparse.Namespace) -> None:
    ours, error = from_frames(folder)
    print(f"weighting.weigh, frames to standard errors: {ours:.3f} s; first error {error:.6f}")
    if args.peers:
        theirs, error, version = of_peer(folder, ITEMS, args.peers, HERE / "peers.py", "svy")
        print(
            f"svy {version}: {theirs:.1f} s, from {PEER_ITEMS} items; "
            f"{theirs / ours:.0f} times as long; first error {error:.6f}"
        )


def million(folder: Path, args: argparse.Namespace) -> None:
    people, targets = synthetic.sample(np.random.default_rng(0), 1_000_000)
    print(f"Raking a million: {best_of(3, lambda: weighting.weigh(people, targets).weights):.2f} s")
    if args.peers:
        people.to_parquet(folder / "million.parquet")
        targets.to_csv(folder / "targets.csv")
        seconds, version = output(args.peers, HERE / "peers.py", "weightipy", folder)
        print(f"weightipy {version}: {float(seconds):.2f} s")


def whole_process(folder: Path) -> None:
    reading, _ = process(folder, 5, "-c", READ)
    seconds, peak = process(folder, 5, *WEIGH.split())
    print(f"civiq weigh: {seconds:.2f} s, {peak:.0f} MB; {seconds / reading:.1f} × {reading:.2f} s")
    for items, answers in ((ITEMS, 10 * ANSWERS), (10 * ITEMS, ANSWERS)):
        synthetic.write(folder / "ten", 10 * PEOPLE, items, answers)
        longer, higher = process(folder / "ten", 1, *WEIGH.split())
        print(
            f"Ten times the people and answers, {items:,} items: {longer:.1f} s "
            f"({longer / seconds:.1f} ×), {higher:.0f} MB ({higher / peak:.1f} ×)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers")
    chosen = parser.parse_args()
    with TemporaryDirectory() as scratch:
        synthetic.write(Path(scratch, "kornat"), PEOPLE, ITEMS, ANSWERS)
        estimates(Path(scratch, "kornat"), chosen)
        million(Path(scratch), chosen)
        whole_process(Path(scratch, "kornat"))
