"""Print the table of waits as Markdown. The exit status is 1 if a goal is missed."""

import argparse
import os
import pkgutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.waits import Bench, in_own_process
from benchmarks.waits import rows as subjects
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
    args = parser.parse_args()
    if unknown := set(args.rows) - set(names):
        parser.error(f"there are no rows called {', '.join(sorted(unknown))}")
    if not args.times > 0:
        parser.error("--times must be above 0")
    for name in FOREIGN_SETTINGS:
        os.environ.pop(name, None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    rows, began = [], time.monotonic()
    with TemporaryDirectory() as default:
        kept = (args.keep or Path(default)).resolve()
        kept.mkdir(parents=True, exist_ok=True)
        for name in args.rows or names:
            print(f"[{time.monotonic() - began:3.0f} s] Measuring {name}", file=sys.stderr)
            with TemporaryDirectory() as scratch:
                os.environ["CIVIQ_HOME"] = str(Path(scratch, "home"))
                bench = Bench(args.times, Path(scratch), kept)
                rows += in_own_process(measure, f"{subjects.__name__}.{name}", bench)
    print(markdown(HEADINGS, ((*row[:4], result(row)) for row in rows)))
    size = "" if args.times == 1 else f" The inputs were {args.times:g} times the goals’ size."
    print(
        f"\nAll inputs are simulated.{size} The run took {time.monotonic() - began:.0f} s, "
        f"with a load average of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores."
    )
    return int(any(result(row) == MISSED for row in rows))


if __name__ == "__main__":
    sys.exit(main())
