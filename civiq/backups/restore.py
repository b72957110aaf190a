"""Put a backup in the site's place, once it has been unpacked, checked and brought up to date."""

import shutil
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, DatabaseError, InterfaceError, OperationalError, connection
from django.db.migrations.loader import MigrationLoader

from civiq import home, site_check, site_lock
from civiq.backups import archive, databases, replaced, scratch
from civiq.backups.catch_up import Tombstones, catch_up
from civiq.backups.databases import Progress, unseen
from civiq.site_check import Fault, Site
from governance.releases import ledger
from studies.errors import Refused
from surveys import erasure_record
from surveys.closing import erasures
from tabular.errors import InputError


@dataclass(frozen=True)
class Restored:
    made_at: str
    withdrawn: int | None  # people taken out again, or None if later withdrawals are not known
    set_aside: Path | None
    left: str  # a database outside the folder that the site has moved out of, if there is one


def verify(path: Path, folder: Path) -> archive.Manifest:
    """Unpack a backup into `folder`, and refuse it if it is damaged or from a newer civiq."""
    manifest = archive.unpack(path, folder)
    if set(manifest.migrations) - set(map(".".join, MigrationLoader(None).disk_migrations)):
        raise InputError(f"{path} is from civiq {manifest.civiq}, which is newer; upgrade first.")
    if fault := databases.fault_in(folder / home.DATABASE):
        raise InputError(f"The database in {path} is damaged: {fault}.")
    return manifest


def restore(
    path: Path, *, replace: bool, move: bool = False, progress: Progress = unseen
) -> Restored:
    """Restore the backup at `path`, and keep whatever it replaces.

    `replace` allows it over a site that has accounts, and `move` into an empty database that is
    not the folder's own.
    """
    site = site_check.look()
    _require_place(site, replace=replace, move=move)
    databases.require_unused(site.folder)
    with home.on_trial(site.folder), site_lock.alone(site.folder), scratch.new() as staged:
        for abandoned in set(scratch.folders()) - {staged}:
            shutil.rmtree(abandoned)
        manifest = verify(path, staged)
        is_other_site = site.key != home.read_key(staged / home.SECRET_KEY)
        if site.fault() is Fault.OTHER_DATABASE and is_other_site and not move:
            raise site.refusal(Fault.OTHER_DATABASE)
        if _leaves_own_file(site) and not (replace or move):
            _require_latest(staged, site)
        with scratch.new() as present:
            erasure_record.merge(site.folder, into=present)
            tombstones = _note_erasures(site, present)
            erasure_record.merge(present, into=staged)
        # Another site's releases are of other people, even in a study of the same name.
        keeps_ledger = not (site.key and is_other_site)
        if keeps_ledger:
            ledger.merge(site.folder, into=staged)
        knows = tombstones is not None or (site.folder / erasure_record.NAME).exists()
        progress("Bringing it up to date", 0, 0)
        try:
            removed = catch_up(staged, is_backup=True, tombstones=tombstones or [])
        except Refused as cause:
            raise Refused(
                f"The backup could not be brought up to date ({cause}); nothing was replaced."
            ) from cause
        databases.require_unused(site.folder)
        own = site.own_address()
        progress("Putting it in place", 0, 0)
        aside = _swap(site, staged, progress, keeps_ledger=keeps_ledger)
        if aside and keeps_ledger:
            _recall_older_releases(aside, site.folder)
    left = "" if own in ("", home.INSIDE, site.address) else site.describe(own)
    return Restored(manifest.made_at, removed if knows else None, aside, left)


def _require_place(site: Site, *, replace: bool, move: bool) -> None:
    fault, own = site.fault(), site.own_address()
    is_taken = site.database.is_occupied or site.database.is_damaged
    if fault is Fault.CUT_OFF and own == site.address:
        return
    may_move = not is_taken and (move or _leaves_own_file(site))
    if may_move and fault in (Fault.OTHER_DATABASE, Fault.ELSEWHERE):
        return
    if fault and fault not in (Fault.NO_SITE, Fault.LOST, Fault.DAMAGED):
        raise site.refusal(fault)
    if is_taken and not replace:
        raise Refused(
            f"{site.folder} and {site.describe(site.address)} already hold a site. Add --replace "
            "to go back to the backup, and set aside what the site has gathered since."
        )


def _require_latest(staged: Path, site: Site) -> None:
    """Refuse a move that would also go back in time, as a stale DATABASE_URL can cause."""
    now, then = (databases.work_done(folder / home.DATABASE) for folder in (site.folder, staged))
    if any(count > then.get(what, 0) for what, count in now.items()):
        raise Refused(
            f"The site in {site.folder} has gathered more since this backup, so it was not moved "
            f"to {site.describe(site.address)}. Check DATABASE_URL, and back up again. Add "
            "--move to go back to the backup all the same."
        )


def _leaves_own_file(site: Site) -> bool:
    """Tell whether the site moves out of the folder's SQLite file, which is then set aside."""
    is_moving = site.own_address() == home.INSIDE != site.address
    return is_moving and (site.folder / home.DATABASE).exists()


def _note_erasures(site: Site, folder: Path) -> Tombstones | None:
    """Add what the present database knows to the record in `folder`, and return its tombstones."""
    inside, is_leaving = site.folder / home.DATABASE, _leaves_own_file(site)
    if not (is_leaving or site.database.is_occupied):
        return None
    try:
        with databases.attached(inside) if is_leaving else nullcontext(DEFAULT_DB_ALIAS) as alias:
            erasures.note_all(folder=folder, using=alias)
            return erasures.tombstones(alias)
    except DatabaseError:
        if not (is_leaving or site_check.sqlite_file()):
            raise
        return None  # A damaged file is the usual reason for a restore.


def _recall_older_releases(aside: Path, folder: Path) -> None:
    """Add the replaced site's releases from before the ledger, which no worker may have entered."""
    if ledger.has_older_releases(aside) and (aside / home.DATABASE).exists():
        with suppress(Refused):  # A damaged file is the usual reason for a restore.
            catch_up(aside, is_backup=False)
        ledger.merge(aside, into=folder)


def _swap(site: Site, staged: Path, progress: Progress, *, keeps_ledger: bool) -> Path | None:
    """Set the present site aside, and move the backup in.

    Until this has finished, the marker keeps every other command from the folder.
    """
    folder, file = site.folder, site_check.sqlite_file()
    merged = {erasure_record.NAME}
    if keeps_ledger:
        ledger.merge(staged, into=folder)
        merged.add(ledger.FOLDER)
    old, new = (
        [entry for entry in archive.kept_in(each) if entry.name not in merged]
        for each in (folder, staged)
    )
    # Beside a database that is elsewhere, a file in the folder is either left behind or stray.
    files = [each for each in (file, folder / home.DATABASE) if each and databases.files_of(each)]
    aside = replaced.create() if old or files or site.database.is_occupied else None
    if file:
        connection.close()
        erasure_record.merge(staged, into=folder)
        home.mark(folder, site.address, home.Step.RESTORE)
    else:
        _swap_on_server(site, staged, aside, progress)
    if aside:
        for each in filter(databases.files_of, files):
            is_full = (aside / home.DATABASE).exists()
            replaced.move_database(each, into=replaced.create() if is_full else aside)
        for entry in old:
            entry.rename(aside / entry.name)
    if file:
        shutil.move(staged / home.DATABASE, file)
    for entry in new:
        entry.rename(folder / entry.name)
    home.mark(folder, site.address)
    return aside


def _swap_on_server(site: Site, staged: Path, aside: Path | None, progress: Progress) -> None:
    """Replace the rows in one transaction. If that surely failed, leave all as it was found."""
    tables, is_loading = set(connection.introspection.table_names()), False
    try:
        call_command("migrate", verbosity=0)
        if aside and site.database.is_occupied:
            databases.snapshot(aside / home.DATABASE)
        erasure_record.merge(staged, into=site.folder)
        home.mark(site.folder, site.address, home.Step.RESTORE)
        is_loading = True
        databases.load_into_postgresql(staged / home.DATABASE, progress)
    except Exception as error:
        # Without a connection, nobody can tell whether the transaction was committed.
        if is_loading and isinstance(error, OperationalError | InterfaceError):
            raise
        if aside:
            shutil.rmtree(aside)
        if site.marker:
            home.mark(site.folder, site.marker.database, site.marker.unfinished)
        else:
            (site.folder / home.MARKER).unlink(missing_ok=True)
        if not site.database.has_tables:
            databases.drop(sparing=tables)
        raise
