"""Tie CIVIQ_HOME to the database, and keep every row. Stop the server first.

With no option, it accepts a database that has a new address, or a copy of the folder that is to
take over. The folder must hold that database's key. The options are for a key or a whole folder
that is lost.
"""

import argparse
import sys
from pathlib import Path

from civiq.database import with_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--from",
        dest="backup",
        type=Path,
        metavar="FILE",
        help="take the key, and lost releases and runs, from this backup",
    )
    add(
        "--new-key",
        action="store_true",
        help="with no backup, make a new key; every wallet's code stops working",
    )


def run(args: argparse.Namespace) -> None:
    with with_django():
        from civiq import site_check
        from civiq.backups.reconnection import reconnect

        aside = reconnect(backup=args.backup, new_key=args.new_key)
        site = site_check.look()
    lines = [f"{site.folder} now belongs to {site.describe(site.address)}."]
    if args.new_key:
        lines.append("Its key is new, so earlier wallet codes and sign-in links no longer work.")
    if aside:
        lines.append(f"The SQLite database that was in the folder is now in {aside}.")
    print(*lines, sep="\n", file=sys.stderr)
