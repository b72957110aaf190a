"""Build a simulated study, and time its jobs and pages. Exits with 1 on a missed goal."""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scale.event import large_site
from civiq.database import open_database

STEPS = ("upkeep", "dataset", "live", "results", "pages", "leaving")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    add = parser.add_argument
    add("--times", type=float, default=1, help="the paper’s respondents and answers (default: 1)")
    add("--items", type=int, default=10_000, help="approved ones (default: 10,000)")
    add("--keep", type=Path, metavar="DIR", help="build the study here, or use the one that is")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--steps", nargs="*", choices=STEPS, default=STEPS, help="default: all, in this order")
    either(
        "--postgres",
        metavar="URL",
        help="move the study from SQLite to this empty database, and hold an event with 300 phones",
    )
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in ("DATABASE_URL", "REDIS_URL", "CIVIQ_SMTP_HOST"):
            os.environ.pop(name, None)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        home = str((args.keep or Path(scratch)).resolve())
        os.environ.update(CIVIQ_HOME=home, DJANGO_SETTINGS_MODULE="civiq.settings")
        if args.postgres:
            size = ["--times", str(args.times), "--items", str(args.items)]
            large_site.move_in(Path(home), args.postgres, size)
            os.environ.update(DATABASE_URL=args.postgres, REDIS_URL=large_site.free_redis_url())
        open_database(may_found=True)
        from benchmarks.scale import building, jobs, live, pages
        from benchmarks.scale.event import programme

        study = building.study_of(times=args.times, items=args.items)
        steps = vars(jobs) | {"live": live.answer_during_job, "pages": pages.walk}
        steps["event"] = programme.hold
        chosen = ["event"] if args.postgres else args.steps
        missed = [name for name in chosen if not steps[name](study)]
    print(f"\nLoad average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"MISSED: {', '.join(missed)}" if missed else "Every goal is met.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
