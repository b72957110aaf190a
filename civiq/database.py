"""Start Django for a command, once the home folder and the database are known to be one site."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, connections

from civiq import home, site_lock
from studies.errors import Refused


def open_database(*, may_found: bool = False) -> None:
    """Load the apps and bring the site up to date. Import models only after this.

    Only with `may_found` is a site created, and then only where there is none.
    """
    with with_django():
        from civiq.first_run import new_site
        from studies import key_print
        from surveys.closing import erasures

        if may_found:
            new_site.create_if_missing()
        with with_database():
            migrate()
            key_print.record(settings.SECRET_KEY)
            erasures.note_all()
            erasures.repeat()


def migrate() -> None:
    """Apply any migrations that the database lacks, and see that the audit trail is locked."""
    from django.db.migrations.executor import MigrationExecutor

    from studies.audit_trail import triggers

    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        print("Bringing the database up to date…", file=sys.stderr, flush=True)
        call_command("migrate", verbosity=0, interactive=False)
    else:  # Django's command would build every model again, only to find nothing to do.
        triggers.install()


@contextmanager
def founding() -> Iterator[None]:
    """Open the site, or create one, which is removed again if the block fails and left it empty."""
    with with_django():
        from civiq.first_run import new_site

        with new_site.undone_on_failure():
            open_database(may_found=True)
            yield


@contextmanager
def with_database() -> Iterator[None]:
    """Refuse a folder and a database that are not one site. This migrates nothing."""
    with with_django():
        from civiq import site_check

        (site := site_check.look()).require_whole()
        site_lock.share(site.folder)
        if site.key != settings.SECRET_KEY:
            raise Refused(f"The key in {site.folder} changed just now; run this command again.")
        home.make(site.folder)
        home.mark(site.folder, site.address)
        (site.folder / "static").mkdir(exist_ok=True)
        yield


@contextmanager
def with_django() -> Iterator[None]:
    """Load the apps, and turn a database that is down, full or damaged into one sentence."""
    if not apps.ready:  # A second setup would close the logs of whoever called us.
        django.setup()
        # The last connection to close empties SQLite's log into the database's own file.
        atexit.register(connections.close_all)
    try:
        yield
    except DatabaseError as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise Refused(f"The database cannot be used: {cause}.") from error
