"""Run background jobs and send mail. Without REDIS_URL, `civiq serve` starts two of these."""

import argparse
import os
import time

from civiq.database import with_database
from civiq.web.server import worker_count

IDLE_SECONDS = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with-parent", action="store_true", help="stop when the parent process has gone"
    )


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
    worker.start_sending_mail()
    worker.start_upkeep()
    while not args.with_parent or os.getppid() == parent:
        if not worker.take_turn():
            time.sleep(IDLE_SECONDS)
