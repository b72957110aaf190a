"""Check a backup, then put it in the site's place. With DATABASE_URL it goes into PostgreSQL."""

import argparse
import sys
from pathlib import Path

from civiq.database import with_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what `civiq backup` wrote")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--check", action="store_true", help="only check it; the site may be running")
    add("--replace", action="store_true", help="replace the site that is here, which is set aside")


def run(args: argparse.Namespace) -> None:
    with with_database():
        from civiq.backups import restoring

        if args.check:
            with restoring.scratch_folder() as scratch:
                made_at = restoring.verify(args.file, Path(scratch)).made_at
            print(f"{args.file} is whole, and from {made_at}.", file=sys.stderr)
            return
        done = restoring.restore(args.file, replace=args.replace)
    lines = [f"Restored the site as it was at {done.made_at}."]
    if done.withdrawn is None:
        lines.append("Warning: no later withdrawals are known here, so any made since are undone.")
    else:
        lines.append(
            f"People who have withdrawn since, and were taken out again: {done.withdrawn}."
        )
    if done.set_aside:
        lines.append(f"What it replaced is in {done.set_aside}; delete that once all is well.")
    print(*lines, sep="\n", file=sys.stderr)
