"""Each check of the scale benchmark's event passes on a sound site, and finds a planted fault."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models import F

from benchmarks.scale.event import checks, hall, restoring
from benchmarks.survey import study as bench
from coins.models import Entry, Wallet
from surveys import keys, sql
from surveys.models import Answer, Tombstone
from surveys.pace import coin_waits
from surveys.respondent import answers

pytestmark = [
    pytest.mark.slow,
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor == "sqlite", reason="the event is on PostgreSQL"),
]


@pytest.fixture
def event(live_server, monkeypatch):
    """Return a function that has two hurried phones take part until their record is as wanted."""
    study = bench.open_survey("bench", items=60).study
    bench.pay_coins(study)
    study.rewards.filter(price=30).update(price=10)
    for name, value in {"ARRIVING_SECONDS": 0, "READING_SECONDS": 0, "WITHDRAWING": 0.05}.items():
        monkeypatch.setattr(hall, name, value)
    monkeypatch.setattr(coin_waits, "hold", lambda key, until: None)

    def hold(is_over):
        room, ends = hall.Hall(live_server.url, study), time.monotonic() + 120
        with room.open(2):
            while not is_over(room.record):
                assert time.monotonic() < ends, room.record.errors
                time.sleep(0.05)
        return study, room.record

    return hold


def has_everything(record):
    has_stayed = any(len(each.answers) > 10 and not each.withdrew_at for each in record.people)
    return has_stayed and not checks.idle(record, checks.ALWAYS)


def test_what_is_lost_changed_or_left_behind_is_found(event):
    study, record = event(has_everything)
    tables = checks.digests(hall.Record())

    def faults():
        return restoring.faults_here(time.monotonic(), study.slug, record, {}, set())

    def planted(plant):
        with transaction.atomic():
            plant()
            found = faults()
            transaction.set_rollback(True)
        return found

    assert (record.errors, faults()) == ([], [])
    answer = Answer.objects.filter(pk=Answer.objects.filter(status="answered").earliest("pk").pk)
    other = answer.get().value % 4 + 1
    assert planted(answer.delete) == ["1 answers lost or changed"]
    assert "1 answers that nobody gave" in planted(lambda: answer.update(value=other))
    assert "tombstones missing" in planted(Tombstone.objects.all().delete)[0]
    assert planted(lambda: Wallet.objects.update(credited=F("credited") + 1)) == [
        "A wallet’s balance differs from its entries."
    ]
    assert "rewards not in the ledger" in planted(Entry.objects.all().delete)[0]

    gone = next(each for each in record.people if each.withdrew_at)
    (file := settings.CIVIQ_HOME / "weighting" / "1" / "new.csv").parent.mkdir(parents=True)
    file.write_text(f"respondent_id\n{keys.exported_id(gone.key)}\n")
    assert faults() == ["1 people in weighting/1/new.csv"]
    file.unlink()

    stayer = next(each for each in record.people if each.answers and not each.withdrew_at)
    stayer.withdrew_at = time.monotonic()
    left = {fault.partition(" ")[2] for fault in checks.traces(record)}
    assert left == {"respondents", "blocks", "answers", "tombstones missing"}

    study.items.filter(code="1").update(code="one")
    found = restoring.faults_here(0, study.slug, record, tables, {"weighting/2/weights.csv"})
    assert {"items_item differs", "weighting/2/weights.csv is missing"} <= set(found)
    assert "items_revision differs" not in found

    one_after_another = checks.Span(0, gone.withdrew_at - 1) & checks.Span(gone.withdrew_at, 1e18)
    assert len(checks.idle(record, one_after_another)) == 4


def test_a_server_error_is_recorded(event, monkeypatch):
    monkeypatch.setattr(answers, "save", lambda **_: 1 / 0)
    _, record = event(lambda record: record.errors)
    assert "save/ gave 500" in record.errors[0]


def test_a_deadlock_is_counted():
    before, meeting = checks.deadlocks(), threading.Barrier(2, timeout=30)

    def lock(first, second):
        try:
            with transaction.atomic():
                sql.run("SELECT pg_advisory_xact_lock(%s)", first)
                meeting.wait()
                sql.run("SELECT pg_advisory_xact_lock(%s)", second)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        done, _ = wait([pool.submit(lock, 1, 2), pool.submit(lock, 2, 1)])
    assert sum(isinstance(each.exception(), OperationalError) for each in done) == 1
    for _ in range(100):
        if checks.deadlocks() > before:
            break
        time.sleep(0.1)
    assert checks.deadlocks() == before + 1


def test_a_backup_that_is_cut_short_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "civiq.settings")
    (backup := tmp_path / "site.zip").write_bytes(b"PK")
    (fault,) = restoring.faults(backup, 0, "bench", hall.Record(), {}, set())
    assert "is damaged" in fault
