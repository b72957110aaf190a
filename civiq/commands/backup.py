"""Write the whole site to one file, while it runs: every study, its files and the secret key."""

import argparse
import sys
from pathlib import Path

from civiq.commands.progress import progress_bar
from civiq.database import with_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as civiq-2027-01-31.zip")


def run(args: argparse.Namespace) -> None:
    with progress_bar() as show, with_database():
        from django.conf import settings
        from django.db import connection

        from civiq.backups.backup import back_up

        back_up(args.file, show)
    size = args.file.stat().st_size / 1e6
    print(
        f"Wrote {args.file} ({size:,.1f} MB) from {settings.CIVIQ_HOME} and "
        f"{connection.display_name}. It holds every answer: keep it private.",
        file=sys.stderr,
    )
