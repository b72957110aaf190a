"""Run background jobs and send mail. Without REDIS_URL, `civiq serve` does so by itself."""

import argparse
import os
import time

from civiq.database import with_database
from civiq.web.server import worker_count

IDLE_SECONDS = 0.5
# Jobs often come in a row, and the next one finds its libraries loaded.
LINGER_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with-parent", action="store_true", help="stop when the parent process has gone"
    )
    # These two are for the processes that `civiq serve` starts.
    parser.add_argument("--stand-by", help=argparse.SUPPRESS)
    parser.add_argument("--until-idle", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> None:
    parent = os.getppid()
    with with_database():
        from django.conf import settings
        from django.db import connection

        from studies.jobs import worker

        connection.close()  # Celery's processes would share it.

    if settings.REDIS_URL:
        from civiq.celery import app

        app.worker_main(
            ["--quiet", "worker", f"--concurrency={worker_count()}", "--without-mingle"]
        )
        return
    if args.stand_by:
        from civiq.web.dispatcher import stand_by

        stand_by(args.stand_by, parent)
        return
    if not args.until_idle:
        worker.start_sending_mail()
        worker.start_upkeep()
    last_job = time.monotonic()
    while not args.with_parent or os.getppid() == parent:
        if worker.take_turn():
            last_job = time.monotonic()
        elif args.until_idle and time.monotonic() > last_job + LINGER_SECONDS:
            return
        else:
            time.sleep(IDLE_SECONDS)
