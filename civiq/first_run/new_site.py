"""Create a site's folder, key and tables, and take them away again if its first command fails."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from civiq import home, site_check, site_lock
from civiq.backups import databases
from civiq.site_check import Fault
from studies import key_print
from studies.errors import Refused


def create_if_missing() -> None:
    """Found a site, with its folder, key and tables, if there is none."""
    if (site := site_check.look()).fault() is not Fault.NO_SITE:
        return
    home.make(site.folder)
    with site_lock.alone(site.folder):
        # Another command may have founded it meanwhile.
        if (site := site_check.look()).fault() is not Fault.NO_SITE:
            return
        home.mark(site.folder, site.address, home.Step.FOUNDING)
        home.write_key(site.folder, key := site.key or settings.SECRET_KEY)
        call_command("migrate", verbosity=0, interactive=False)
        key_print.record(key)
        home.mark(site.folder, site.address)


@contextmanager
def undone_on_failure() -> Iterator[None]:
    """Remove a site that the block founded, if it fails before anyone has an account or a study."""
    site = site_check.look()
    if site.fault() is not Fault.NO_SITE or site.key or site.database.has_tables:
        yield
        return
    is_file = site_check.sqlite_file() is not None
    tables = set() if is_file else set(connection.introspection.table_names())
    with home.on_trial(site.folder):
        try:
            yield
        except Exception:
            with suppress(Refused, DatabaseError), site_lock.alone(site.folder):
                if not site_check.look().database.is_occupied:
                    databases.drop(sparing=tables)
                    for name in (home.SECRET_KEY, home.MARKER):
                        (site.folder / name).unlink(missing_ok=True)
            raise
