"""Print the table of waits as Markdown. The exit status is 1 if a goal is missed."""

import argparse
import os
import pkgutil
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.waits import Bench, in_own_process, timed
from benchmarks.waits import rows as subjects
from benchmarks.waits.census import listing
from benchmarks.waits.table import HEADINGS, MISSED, markdown, measure, result

# These would point the benchmark at a real site.
FOREIGN_SETTINGS = ("DATABASE_URL", "REDIS_URL", "CIVIQ_SMTP_HOST", "CIVIQ_PROGRESS_AFTER")


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(subjects.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.waits", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", help=f"any of {', '.join(names)} (default: all)")
    add("--times", type=float, default=1, help="scale the inputs; the goals are set for 1")
    add("--keep", type=Path, metavar="DIR", help="keep the built study and the peers here")
    add(
        "--census",
        nargs="*",
        choices=listing.PARTS,
        help="instead, list all work by its wait, or these parts of it",
    )
    args = parser.parse_args()
    if unknown := set(args.rows) - set(names):
        parser.error(f"there are no rows called {', '.join(sorted(unknown))}")
    if args.rows and args.census is not None:
        parser.error("give either rows or --census")
    if not args.times > 0:
        parser.error("--times must be above 0")
    for name in FOREIGN_SETTINGS:
        os.environ.pop(name, None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    began = time.monotonic()
    with TemporaryDirectory() as scratch:
        bench = Bench(args.times, Path(scratch), (args.keep or Path(scratch, "kept")).resolve())
        bench.kept.mkdir(parents=True, exist_ok=True)
        if args.census is None:
            is_met = _print_table(bench, args.rows or names)
        else:
            is_met = listing.report(bench, args.census or listing.PARTS)
    size = "" if args.times == 1 else f" The inputs were {args.times:g} times the goals’ size."
    print(
        f"\nAll inputs are simulated.{size} The run took {time.monotonic() - began:.0f} s, "
        f"with a load average of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores."
    )
    return int(not is_met)


def _print_table(bench: Bench, names: list[str]) -> bool:
    rows = []
    for name in names:
        print(f"Measuring {name}…", file=sys.stderr)
        with TemporaryDirectory(dir=bench.scratch) as scratch:
            os.environ["CIVIQ_HOME"] = str(Path(scratch, "home"))
            own = replace(bench, scratch=Path(scratch))
            timing = timed(partial(in_own_process, measure, f"{subjects.__name__}.{name}", own))
        print(f"That took {timing.clock:.0f} s.", file=sys.stderr)
        rows += timing.result
    print(markdown(HEADINGS, ((*row[:4], result(row)) for row in rows)))
    return all(result(row) != MISSED for row in rows)


if __name__ == "__main__":
    sys.exit(main())
