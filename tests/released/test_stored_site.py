"""A site that a release stored opens whole, as a backup and as a home folder, on both engines."""

import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from zipfile import ZipFile

import psycopg
import pytest
from django.db import connection

from tests.fixtures import command_environment

RELEASES = ["c562af1"]
NEW_LAST_COLUMN = re.compile(rb",(asks_comprehension|true|false)$", re.MULTILINE)
# Django's own books, and what a site works out afresh.
NOT_USERS_DATA = (
    *("django_", "sqlite_", "auth_permission", "studies_allowance", "studies_keyprint"),
    *("items_posting", "items_backlog"),
)

# Prints the status of each stored thing's page, as someone sees it who may.
VISIT = """
import json
from django.test import Client
from studies.models import Study, User
study, seen = Study.objects.get(), {}
for name, rows in {
    "demo-researcher": [*study.weighting_runs.all(), *study.scoring_runs.all()],
    "demo-governance": [*study.releases.all(), *study.grants.all()],
}.items():
    (client := Client(SERVER_NAME="localhost")).force_login(User.objects.get(username=name))
    for page in (row.get_absolute_url() for row in rows):
        seen[page] = client.get(page).status_code
item = f"releases/1/sample/{max(study.releases.first().sample)}/"
sampled = ("releases/1/sample/", item, f"{item}chart.svg", "releases/1/sample.jsonl")
for page in ("", "leaderboard/", "releases/1/", *sampled):
    seen[page] = Client(SERVER_NAME="localhost").get(f"/benchmarks/demo/{page}").status_code
print(json.dumps(seen))
"""
MIGRATE_TO = """
import sys, django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
latest = dict(name.split(".") for name in sorted(sys.argv[1:]))
MigrationExecutor(connection).migrate(list(latest.items()))
"""


@pytest.fixture
def environment(transactional_db, tmp_path):
    """Where the commands keep the site: a folder, and on PostgreSQL an empty database."""
    if connection.vendor == "sqlite":
        yield command_environment(tmp_path)
        return
    name = f"released_{tmp_path.name[-12:].lower()}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}")
        yield command_environment(tmp_path) | {"DATABASE_URL": f"postgres:///{name}"}
        cursor.execute(f"DROP DATABASE {name}")


@pytest.mark.parametrize("given_as", ["backup", "folder"])
@pytest.mark.parametrize("release", RELEASES)
def test_every_row_file_and_page_is_there(
    release, given_as, environment, forks, upgraded_home, shared_data, tmp_path
):
    def civiq(*words):
        done = forks.run(*words, env=environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    stored, home, old = (
        shared_data.parent / "released" / release,
        tmp_path / "home",
        tmp_path / "old",
    )
    shutil.unpack_archive(stored / "site.zip", old)
    if given_as == "backup":
        civiq("restore", stored / "site.zip")
    elif environment["DATABASE_URL"]:
        put_in_postgresql(shutil.copytree(old, home), environment)
        civiq("admin", "list")
    else:
        shutil.copytree(upgraded_home(release), home)

    civiq("backup", tmp_path / "now.zip")
    assert ZipFile(tmp_path / "now.zip").namelist().count("backup.json") == 1
    now = ZipFile(tmp_path / "now.zip").extract("db.sqlite3", tmp_path / "now")
    tables = columns_of(old / "db.sqlite3")
    assert {"surveys_answer", "governance_release", "governance_grant"} < set(tables)
    for table, columns in tables.items():
        assert rows_of(now, table, columns) == rows_of(old / "db.sqlite3", table, columns), table
    for file in old.rglob("*"):
        if file.is_file() and not file.name.startswith(("db.sqlite3", "backup.json")):
            assert (home / file.relative_to(old)).read_bytes() == file.read_bytes(), file

    civiq("export", "--study", "demo", "--out", tmp_path / "tables")
    with ZipFile(stored / "tables.zip") as exported:
        for name in (name for name in exported.namelist() if name.endswith(".csv")):
            written = (tmp_path / name).read_bytes()
            if name.endswith("responses.csv"):
                assert re.search(rb",clearly,.*,true\n", written)
                written = NEW_LAST_COLUMN.sub(b"", written)
            if name.endswith("respondents.csv"):  # New columns come after those that it had.
                width = exported.read(name).partition(b"\n")[0].count(b",") + 1
                rows = csv.reader(written.decode().splitlines())
                before = csv.reader(exported.read(name).decode().splitlines())
                assert [row[:width] for row in rows] == list(before)
            else:
                assert written == exported.read(name), name
    civiq("django", "collectstatic", "--no-input")
    pages = json.loads(civiq("django", "shell", "-v0", "-c", VISIT))
    assert (len(pages), set(pages.values())) == (14, {200}), pages


def columns_of(database):
    with closing(sqlite3.connect(database)) as file:
        names = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: [column[1] for column in file.execute(f"PRAGMA table_info({name})")]
            for (name,) in names
            if not name.startswith(NOT_USERS_DATA)
        }


def rows_of(database, table, columns):
    """In one spelling, since PostgreSQL reorders the keys of JSON."""

    def spelled(cell):
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            with suppress(ValueError):
                return json.dumps(json.loads(cell), sort_keys=True)
        return repr(cell)

    with closing(sqlite3.connect(database)) as file:
        rows = file.execute(f"SELECT {quoted(columns)} FROM {table}")
        return sorted(tuple(map(spelled, row)) for row in rows)


def quoted(columns):
    return ", ".join(f'"{name}"' for name in columns)


def put_in_postgresql(home, environment):
    """Make of the folder what the release would have kept beside PostgreSQL, in its own schema."""
    database = (home / "db.sqlite3").rename(home.parent / "rows.sqlite3")
    migrations = json.loads((home / "backup.json").read_text())["migrations"]
    subprocess.run([sys.executable, "-c", MIGRATE_TO, *migrations], env=environment, check=True)
    tables = columns_of(database) | {"studies_keyprint": ["id", "digest"]}
    with (
        closing(sqlite3.connect(database)) as file,
        psycopg.connect(environment["DATABASE_URL"], options="-c timezone=UTC") as server,
    ):
        for table, columns in tables.items():
            with server.cursor().copy(f"COPY {table} ({quoted(columns)}) FROM STDIN") as copy:
                for row in file.execute(f"SELECT {quoted(columns)} FROM {table}"):
                    copy.write_row(row)
        for table, last in file.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"):
            if table in tables:
                server.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
