"""Run one benchmark on a throwaway SQLite file. The exit status is 1 if it misses its goal."""

import argparse
import os
import sys
from importlib import import_module
from tempfile import TemporaryDirectory

from civiq.database import open_database

BENCHMARKS = ("cpu", "crowd", "silence", "handing", "coverage", "rehearsal")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.survey", description=__doc__)
    parser.add_argument("name", choices=BENCHMARKS)
    name = parser.parse_args(sys.argv[1:2]).name
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.update(CIVIQ_HOME=home, DJANGO_SETTINGS_MODULE="civiq.settings")
        open_database(may_found=True)
        benchmark = import_module(f"benchmarks.survey.{name}")
        parser = argparse.ArgumentParser(
            prog=f"{parser.prog} {name}", description=benchmark.__doc__
        )
        benchmark.add_arguments(parser)
        is_met = benchmark.run(parser.parse_args(sys.argv[2:]))
    print(f"\nLoad average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print("The goal is met." if is_met else "The goal is MISSED.")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
