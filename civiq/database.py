"""Start Django for a command that needs the database."""

from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError

from studies.errors import Refused


def open_database() -> None:
    """Load the apps and bring the database up to date. Import models only after this."""
    with with_database():
        from studies import key_print

        call_command("migrate", verbosity=0, interactive=False)
        key_print.record()


@contextmanager
def with_database() -> Iterator[None]:
    """Load the apps, and turn a database that is down, full or damaged into one sentence."""
    if not apps.ready:  # A second setup would close the logs of whoever called us.
        django.setup()
    try:
        yield
    except DatabaseError as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise Refused(f"The database cannot be used: {cause}.") from error
