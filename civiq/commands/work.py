"""Run background jobs and send mail. `civiq serve` starts two of these itself."""

import argparse
import os
import time

import django

IDLE_SECONDS = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with-parent", action="store_true", help="stop when the parent process has gone"
    )


def run(args: argparse.Namespace) -> None:
    parent = os.getppid()
    django.setup()
    from studies import chores, worker

    worker.start_sending_mail()
    chores_due = time.monotonic()
    while not args.with_parent or os.getppid() == parent:
        if time.monotonic() >= chores_due:
            chores.do_all()
            chores_due = time.monotonic() + chores.EVERY_SECONDS
        if not worker.run_next():
            time.sleep(IDLE_SECONDS)
