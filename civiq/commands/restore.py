"""Check a backup, then put it in the site's place. With DATABASE_URL it goes into PostgreSQL."""

import argparse
import sys
from pathlib import Path

from civiq.commands.progress import progress_bar
from civiq.database import with_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what `civiq backup` wrote")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--check", action="store_true", help="only check it; the site may be running")
    add("--replace", action="store_true", help="replace the site that is here, which is set aside")
    add("--move", action="store_true", help="put it in an empty database that is not the folder's")


def run(args: argparse.Namespace) -> None:
    with with_django():
        from civiq import site_check
        from civiq.backups import restore, scratch

        if args.check:
            with progress_bar("Checking the backup"), scratch.new() as staged:
                made_at = restore.verify(args.file, staged).made_at
            print(f"{args.file} is whole, and from {made_at}.", file=sys.stderr)
            return
        with progress_bar("Checking the backup") as show:
            done = restore.restore(args.file, replace=args.replace, move=args.move, progress=show)
        site, surprises = site_check.look(), _surprises()
    place = f"{site.folder} and {site.describe(site.address)}"
    lines = [f"Restored the site as it was at {done.made_at}, into {place}."]
    if done.withdrawn is None:
        lines.append("Warning: no later withdrawals are known here, so any made since are undone.")
    else:
        lines.append(
            f"People who have withdrawn since, and were taken out again: {done.withdrawn}."
        )
    if done.set_aside:
        lines.append(f"What it replaced is in {done.set_aside}; delete that once all is well.")
    if done.left:
        lines.append(f"Withdrawals no longer reach {done.left}; drop it once all is well.")
    print(*lines, *surprises, sep="\n", file=sys.stderr)


def _surprises() -> list[str]:
    """Say what an operator might not expect of the restored site."""
    from studies.models import Study, User

    lines = [
        f"The study {study.slug} stays closed: a restore undoes no closing."
        for study in Study.objects.exclude(closed_on=None).order_by("slug")
    ]
    if not User.objects.filter(is_superuser=True).exists():
        lines.append("The site has no administrator; name one with `civiq admin add USERNAME`.")
    return lines
