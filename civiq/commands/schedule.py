"""With REDIS_URL: do the upkeep, and prompt the workers to take up dead workers' jobs. Run one."""

import argparse
from tempfile import TemporaryDirectory

from civiq.database import with_database
from studies.errors import Refused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add no arguments, since this command takes its settings from the environment."""


def run(args: argparse.Namespace) -> None:
    from django.conf import settings

    if not settings.REDIS_URL:
        raise Refused(
            "Without REDIS_URL there is nothing to schedule: workers do their own chores."
        )
    with with_database():
        from civiq.celery import app
        from studies.jobs import worker

    worker.start_upkeep()
    with TemporaryDirectory() as scratch:
        app.start(["--quiet", "beat", f"--schedule={scratch}/schedule"])
