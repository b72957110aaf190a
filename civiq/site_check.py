"""Tell whether the home folder, its key and the database belong together, changing none of them.

The database knows the key by a hash, and the folder knows the database by its address. A folder
that has no marker yet belongs to the database that knows its key.
"""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection

from civiq import home
from civiq.home import Marker, Step
from studies import key_print
from studies.errors import Refused
from studies.models import KeyPrint, Study, User

# A folder with any of these has served a study.
STUDY_FILES = ("exports", "id-keys", "outside", "releases", "scoring", "uploads", "weighting")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Fault(Enum):
    """Name the reasons why a folder and a database are no site. Each says what to do next."""

    NO_SITE = (
        "There is no site in {folder} with {database}. Check CIVIQ_HOME and DATABASE_URL; "
        "`civiq serve` founds a site, and `civiq demo` builds one to try."
    )
    FOREIGN = "{folder} cannot use {database}, which is another program’s. Check DATABASE_URL."
    CUT_OFF = "A restore into {folder} and {own} was cut off. Run `civiq restore` again."
    NO_KEY = (
        "{folder} has no secret key, so it is not the folder of the site in {database}. Check "
        "CIVIQ_HOME and DATABASE_URL. If the key or the folder is lost, see "
        "`civiq reconnect --help`."
    )
    OTHER_KEY = (
        "The secret key in {folder} is not that of the site in {database}. Check CIVIQ_HOME and "
        "DATABASE_URL, or put the site’s own key back."
    )
    OTHER_DATABASE = (
        "{folder} belongs to {own}, not to {database}. Check CIVIQ_HOME and DATABASE_URL. If its "
        "database has a new address, run `civiq reconnect`; `civiq restore --move` moves a site "
        "into an empty one."
    )
    COPY = (
        "{folder} is a copy of {original}, which also uses {database}. Check CIVIQ_HOME. If the "
        "copy is to take over, run `civiq reconnect`, and delete the other."
    )
    DAMAGED = (
        "The database cannot be used: {database}, of the site in {folder}, is damaged. "
        "`civiq restore --replace` puts a backup in its place."
    )
    LOST = (
        "{folder} belongs to {database}, which is missing or empty. Put the database back, or "
        "run `civiq restore`."
    )
    ELSEWHERE = (
        "{folder} holds a site’s key or files, but {database} does not hold that site. Check "
        "CIVIQ_HOME and DATABASE_URL. If its database is lost, run `civiq restore --move`; for a "
        "new site, name an empty folder."
    )


@dataclass(frozen=True)
class Contents:
    """Hold what a database holds. The default is one that is missing or empty."""

    has_tables: bool = False
    is_occupied: bool = False  # by an account or a study
    key_print: str = ""
    is_foreign: bool = False
    is_damaged: bool = False


@dataclass(frozen=True)
class Site:
    """Hold the folder and the database that the environment names, as they were found."""

    folder: Path
    key: str
    marker: Marker | None
    address: str
    database: Contents

    def require_whole(self) -> None:
        """Refuse a folder and a database that are not one site."""
        if fault := self.fault():
            raise self.refusal(fault)

    def refusal(self, fault: Fault) -> Refused:
        """Return the error for a fault, with this folder and database named in it."""
        return Refused(
            fault.value.format(
                folder=self.folder,
                database=self.describe(self.address),
                own=self.describe(self.own_address()),
                original=self.marker and self.marker.folder,
            )
        )

    def describe(self, address: str) -> str:
        """Name the database at an address in words, for a message."""
        if address.startswith("sqlite:"):
            return f"the SQLite database {self.folder / address.removeprefix('sqlite:')}"
        return f"the PostgreSQL database {address.removeprefix('postgresql://')}"

    def fault(self) -> Fault | None:
        """Return the first reason why the folder and the database are not one site, or None."""
        database, step = self.database, self.marker and self.marker.unfinished
        if database.is_foreign:
            return Fault.FOREIGN
        if step == Step.RESTORE:
            return Fault.CUT_OFF
        if not self.key and (database.key_print or database.is_occupied):
            return Fault.NO_KEY
        if not self.accepts(self.key):
            return Fault.OTHER_KEY
        if self.own_address() not in ("", self.address):
            return Fault.OTHER_DATABASE
        if database.is_damaged:
            return Fault.DAMAGED
        if self.marker and step is None:
            if self._is_copy(self.marker):
                return Fault.COPY
            if not database.has_tables:
                return Fault.LOST
            return None if self.key else Fault.NO_KEY
        if database.is_occupied:
            return None
        is_keyed_elsewhere = self.key and not (database.has_tables or step)
        return Fault.ELSEWHERE if is_keyed_elsewhere or self.has_study_files() else Fault.NO_SITE

    def accepts(self, key: str) -> bool:
        """Tell whether the database knows this key, or none yet."""
        return not self.database.key_print or self.database.key_print == key_print.of(key)

    def own_address(self) -> str:
        """Return the address of the folder's own database, or "" if the folder does not say."""
        if self.marker:
            return self.marker.database
        inside = contents_of(self.folder / home.DATABASE)
        return home.INSIDE if inside.is_occupied or inside.is_damaged else ""

    def has_study_files(self) -> bool:
        return any(any((self.folder / name).glob("*")) for name in STUDY_FILES)

    def _is_copy(self, marker: Marker) -> bool:
        """Tell whether the folder is a copy of another that uses the same database.

        A folder that was moved is gone from its old place, and one that was copied is not.
        """
        if self.address == home.INSIDE:
            return False
        try:
            there = home.read_marker(original := Path(marker.folder))
            is_shared = there is not None and there.database == self.address
            return is_shared and not original.samefile(self.folder)
        except OSError:
            return False


def look() -> Site:
    """Return the folder and the database that the environment names, changing neither."""
    folder: Path = settings.CIVIQ_HOME
    if file := sqlite_file():
        is_inside = file.resolve() == (folder / home.DATABASE).resolve()
        address, contents = home.INSIDE if is_inside else f"sqlite:{file}", contents_of(file)
    else:
        with connection.cursor() as cursor:
            tables = connection.introspection.table_names(cursor)
            address, contents = _server_address(), _contents(cursor, tables)
    key = home.read_key(folder / home.SECRET_KEY)
    return Site(folder, key, home.read_marker(folder), address, contents)


def sqlite_file() -> Path | None:
    """Return the database's file, or None if it is on a server."""
    is_file = connection.vendor == "sqlite"
    return Path(connection.settings_dict["NAME"]).absolute() if is_file else None


def _server_address() -> str:
    """Return the PostgreSQL database's address, as the folder's marker holds it.

    The user and the password are left out, and so is the way to reach this very machine.
    """
    said = connection.settings_dict
    host = said["HOST"] or os.environ.get("PGHOST") or "localhost"
    host = "localhost" if host in _LOOPBACK or host.startswith("/") else host
    port = said["PORT"] or os.environ.get("PGPORT") or 5432
    return f"postgresql://{host}:{port}/{said['NAME']}"


def contents_of(path: Path) -> Contents:
    """Look into a SQLite file. Django's own connection would create it, or rewrite its header."""
    if not path.is_file():
        return Contents()
    try:
        with closing(sqlite3.connect(path, timeout=20)) as file:
            cursor = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return _contents(cursor, [name for (name,) in cursor.fetchall()])
    except sqlite3.OperationalError as error:  # It is locked, or may not be read.
        raise Refused(f"The database cannot be used: {path}: {error}.") from error
    except sqlite3.DatabaseError:
        return Contents(has_tables=True, is_damaged=True)


def _contents(cursor: Any, tables: list[str]) -> Contents:
    def distinct(table: str, column: str) -> set[Any]:
        if table not in tables:
            return set()
        cursor.execute(f"SELECT DISTINCT {column} FROM {table}")
        return {cell for (cell,) in cursor.fetchall()}

    has_tables = Study._meta.db_table in tables
    others = distinct("django_migrations", "app") - set(apps.app_configs)
    return Contents(
        has_tables=has_tables,
        is_occupied=any(distinct(model._meta.db_table, "TRUE") for model in (User, Study)),
        key_print="".join(distinct(KeyPrint._meta.db_table, "digest")),
        is_foreign=bool(others) and not has_tables,
    )
