"""Fixtures for the parts outside the repository, shared data and a model server, and the marks."""

import gc
import os
from contextlib import nullcontext
from pathlib import Path

import pytest
from django.db import connection
from django.test import TransactionTestCase
from django.test.utils import CaptureQueriesContext

from studies.audit_trail import triggers
from studies.jobs import worker
from tests.fixtures import SHARED, lacking_from_shared
from tests.fixtures.tables import filled_tables

pytest_plugins = [
    "tests.fixtures.checkpoints",
    "tests.fixtures.commands",
    "tests.civiq.sites",
    "tests.fixtures.replay",
    "tests.fixtures.respondent_pages",
    "tests.fixtures.study",
    "tests.fixtures.site",
    "tests.fixtures.smtp",
    "tests.fixtures.visitors",
    "tests.governance.fixtures",
    "tests.released.fixtures",
]

gc.set_threshold(50_000)
os.environ["CIVIQ_PROGRESS_AFTER"] = "3600"  # A busy machine must not change what a test reads.

ROOT = Path(__file__).parent.parent
MARKS = {
    "database": {"db", "transactional_db", "live_server"},
    "browser": {"browser"},
    "model": {"model_server"},
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark each test by the parts that it uses, so that `-m` can choose by them."""
    for item in items:
        used = {*item.fixturenames, *("db" for _ in item.iter_markers("django_db"))}
        for mark, fixtures in MARKS.items():
            if used & fixtures:
                item.add_marker(mark)


def pytest_collection_finish():
    gc.freeze()  # Each full collection would walk all the libraries that tests import.


@pytest.fixture(scope="session", autouse=True)
def flushable_audit_trail():
    """Let a test that commits empty every table afterwards, which the audit trail would refuse.

    Deleting from the few tables that have rows is much quicker than truncating them all, and
    it leaves the permissions and content types, which Django's `flush` would have to make again.
    """

    def flush(_):
        triggers.remove()
        connection.ops.execute_sql_flush([f"DELETE FROM {table}" for table in filled_tables()])
        triggers.install()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", flush)
        yield


@pytest.fixture(scope="session", autouse=True)
def unrenewed_leases():
    """Renew no lease of a job that runs inside a test's transaction.

    The renewing thread cannot see that job, and on SQLite it would wait out the lock's timeout.
    """
    renewing = worker._renewing

    def renewing_if_committed(held, lease):
        return nullcontext() if connection.in_atomic_block else renewing(held, lease)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "_renewing", renewing_if_committed)
        yield


@pytest.fixture(scope="session")
def shared_data():
    """Return the folder of reference data, such as real surveys."""
    folder = SHARED / "data"
    if not folder.is_dir():
        lacking_from_shared("needs the reference data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def model_server():
    """Return the base URL of a real OpenAI-compatible server with a model called `smol`."""
    url = os.environ.get("CIVIQ_TEST_MODEL_URL")
    if not url:
        lacking_from_shared("needs a model server: set CIVIQ_TEST_MODEL_URL")
    return url


@pytest.fixture
def without_counts(monkeypatch):
    """Leave out the sidebar's counts, which have their own budget, to count a page's queries."""
    monkeypatch.setattr("studies.waiting.DUTIES", [])


@pytest.fixture
def count_queries(db):
    """Return a function that makes a call and counts its queries."""

    def count(call, *arguments, **named):
        with CaptureQueriesContext(connection) as queries:
            call(*arguments, **named)
        return len(queries)

    return count
