"""Copying every row between PostgreSQL and a SQLite file."""

import sqlite3
from contextlib import closing

import pytest
from django.db import IntegrityError, connection

from civiq.backups import databases
from surveys import sql

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite copies its own file"),
]

KEYS = "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1"
AWKWARD = 'é\t\\N\n"\\.'


@pytest.fixture(autouse=True)
def second_database(transactional_db, django_db_blocker):
    """Let the test open a SQLite file, which the settings do not name."""
    with django_db_blocker.unblock():
        yield


def test_a_copy_keeps_text_and_foreign_keys_and_refuses_a_dangling_row(study, tmp_path):
    study.jobs.create(kind="any", message=AWKWARD, arguments={"said": AWKWARD, "none": None})
    keys, jobs, seen = sql.rows(KEYS), list(study.jobs.values()), []

    databases.snapshot(copy := tmp_path / "copy.sqlite3", lambda *step: seen.append(step))
    study.jobs.all().delete()
    databases.load_into_postgresql(copy)
    assert (sql.rows(KEYS), list(study.jobs.values())) == (keys, jobs)
    assert seen[-1][1] == seen[-1][2] > 0

    with closing(sqlite3.connect(copy)) as file, file:
        file.execute("UPDATE studies_job SET study_id = study_id + 1")
    with pytest.raises(IntegrityError):
        databases.load_into_postgresql(copy)
    assert (sql.rows(KEYS), list(study.jobs.values())) == (keys, jobs)
