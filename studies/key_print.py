"""Tie a database to its home folder, so that a wrong CIVIQ_HOME is refused.

Another folder has another secret key, under which no wallet's code is valid, and no releases.
"""

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from studies.errors import Refused
from studies.models import KeyPrint


def record() -> None:
    check()
    if not KeyPrint.objects.filter(digest=_digest()).exists():
        KeyPrint.objects.update_or_create(pk=1, defaults={"digest": _digest()})


def check() -> None:
    """SQLite's file lies beside its key, so only a database on a server is checked."""
    if connection.vendor == "sqlite":
        return
    is_migrated = KeyPrint._meta.db_table in connection.introspection.table_names()
    if is_migrated and KeyPrint.objects.exclude(digest=_digest()).exists():
        raise Refused(
            f"The secret key in {settings.CIVIQ_HOME} is not this database’s. "
            "Set CIVIQ_HOME to the site’s own folder."
        )


def _digest() -> str:
    return salted_hmac("key print", "", algorithm="sha256").hexdigest()
