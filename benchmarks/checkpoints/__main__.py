"""Run one benchmark of `civiq score --checkpoint`. The exit status is 1 if it misses its goal."""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.checkpoints import agreement, memory, speed

BENCHMARKS = {"agreement": agreement, "speed": speed, "memory": memory}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.checkpoints", description=__doc__)
    commands = parser.add_subparsers(dest="name", required=True)
    for name, benchmark in BENCHMARKS.items():
        command = commands.add_parser(name, description=benchmark.__doc__)
        command.add_argument("--threads", default="1", help="for every program (default 1)")
        benchmark.add_arguments(command)
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with TemporaryDirectory() as scratch:
        os.environ.update(
            OMP_NUM_THREADS=arguments.threads,
            MKL_NUM_THREADS=arguments.threads,
            OPENBLAS_NUM_THREADS=arguments.threads,
            CIVIQ_HOME=f"{scratch}/home",
            HF_DATASETS_CACHE=f"{scratch}/datasets",
        )
        is_met = BENCHMARKS[arguments.name].run(arguments, Path(scratch))
    print(f"\nLoad average {os.getloadavg()[2]:.1f} on {os.cpu_count()} cores")
    print("The goal is met." if is_met else "The goal is MISSED.")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
