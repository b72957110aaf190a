"""With REDIS_URL: prompt the workers to do chores and take up dead workers' jobs. Run one."""

import argparse
from tempfile import TemporaryDirectory

import django

from studies.errors import Refused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes its settings from the environment."""


def run(args: argparse.Namespace) -> None:
    django.setup()
    from django.conf import settings

    if not settings.REDIS_URL:
        raise Refused(
            "Without REDIS_URL there is nothing to schedule: workers do their own chores."
        )
    from civiq.celery import app

    with TemporaryDirectory() as scratch:
        app.start(["--quiet", "beat", f"--schedule={scratch}/schedule"])
