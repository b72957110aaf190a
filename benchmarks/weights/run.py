"""Time `civiq weigh` against its peers, and against only reading its files.

    python benchmarks/weights/run.py [--peers PYTHON] [--rscript RSCRIPT]

PYTHON has svy, weightipy, pandas and pyarrow; RSCRIPT has the survey package.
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
import synthetic
from synthetic import ANSWERS, ITEMS, NAMES, PEOPLE

import weighting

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


def estimates(folder: Path, args: argparse.Namespace) -> None:
    frames = [pd.read_csv(folder / f"{name}.csv") for name in NAMES]
    ours = best_of(5, lambda: weighting.weigh(*frames).distributions)
    error = weighting.weigh(*frames).distributions["se"][0]
    print(f"weighting.weigh, frames to standard errors: {ours:.3f} s; first error {error:.6f}")
    peers = {
        "R survey": args.rscript and (args.rscript, HERE / "peer.R"),
        "svy": args.peers and (args.peers, HERE / "peers.py", "svy"),
    }
    for name, command in peers.items():
        if command:
            raking, items, error, version = output(*command, folder, PEER_ITEMS)
            theirs = float(raking) + float(items) * ITEMS / PEER_ITEMS
            print(
                f"{name} {version}: {theirs:.1f} s, from {PEER_ITEMS} items; "
                f"{theirs / ours:.0f} times as long; first error {float(error):.6f}"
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
    parser.add_argument("--rscript")
    chosen = parser.parse_args()
    with TemporaryDirectory() as scratch:
        synthetic.write(Path(scratch, "kornat"), PEOPLE, ITEMS, ANSWERS)
        estimates(Path(scratch, "kornat"), chosen)
        million(Path(scratch), chosen)
        whole_process(Path(scratch, "kornat"))
