"""Run one benchmark of the modelled shares. The exit status is 1 if it misses a goal."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

BENCHMARKS = ("accuracy", "peer", "scale", "privacy")

parser = argparse.ArgumentParser(prog="python -m benchmarks.modelled", description=__doc__)
parser.add_argument("name", choices=BENCHMARKS)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
with TemporaryDirectory() as scratch:
    is_met = import_module(f"benchmarks.modelled.{parser.parse_args().name}").run(Path(scratch))
print("Every goal is met." if is_met else "A goal is missed.")
sys.exit(not is_met)
