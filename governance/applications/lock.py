"""Allow one change at a time to a person's requests and grants."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from studies.models import User


@contextmanager
def exclusive(applicant_id: int) -> Iterator[None]:
    """Open a transaction in which nobody else changes this person's requests or grants.

    PostgreSQL locks the person's row; SQLite takes its write lock as the transaction begins.
    """
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=applicant_id)
        yield
