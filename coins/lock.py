"""Let one desk or door at a time change a study's ledger."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from coins import access
from coins.errors import Declined
from coins.models import Scheme, Venue
from studies.models import User


@contextmanager
def exclusive(study_id: int) -> Iterator[Scheme]:
    """Open a transaction with the study's ledger locked, and yield its scheme.

    PostgreSQL locks the scheme's row; SQLite takes its write lock as the transaction begins.
    """
    with transaction.atomic():
        yield Scheme.objects.select_for_update().get_or_create(study_id=study_id)[0]


@contextmanager
def on_duty(venue: Venue, by: User) -> Iterator[Scheme]:
    """Lock the ledger for one of the field staff, and refuse unless the desks are open."""
    access.STAFF_DESK.require(by, venue.study)
    with exclusive(venue.study_id) as scheme:
        if scheme.state != Scheme.State.RUNNING:
            raise Declined("The desks are closed", "Ask the study’s lead.")
        yield scheme
