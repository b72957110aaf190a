import sqlite3
from contextlib import closing as closed
from pathlib import Path
from threading import Timer
from types import SimpleNamespace

import pytest
from django.db import connection

from studies import closing
from studies.jobs import worker
from surveys import batched_writes, sql


def sizes_of_batches(study, monkeypatch, seconds_an_answer):
    clock = SimpleNamespace(now=0.0, sleep=lambda _: None, perf_counter=lambda: clock.now)
    monkeypatch.setattr(batched_writes, "time", clock)
    answers, seen = dict.fromkeys(range(2_000), 330), []
    for batch in batched_writes.batches(study.jobs.create(kind="x"), "Deleting", answers, 2_000):
        clock.now += 330 * len(batch) * seconds_an_answer
        seen.append(batch)
    assert [person for batch in seen for person in batch] == list(answers)
    return [len(batch) for batch in seen]


@pytest.mark.parametrize(("seconds_an_answer", "people"), [(5e-6, 363), (5e-5, 36), (6e-4, 3)])
def test_a_batch_takes_as_many_as_fit_its_time(study, monkeypatch, seconds_an_answer, people):
    assert sizes_of_batches(study, monkeypatch, seconds_an_answer)[-2] == pytest.approx(
        people, 0.02
    )


def test_a_job_that_stops_midway_leaves_its_connection_as_it_was(transactional_db, study):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite's settings change.")

    def settings():
        names = "cache_size", "wal_autocheckpoint", "secure_delete", "synchronous"
        return [sql.rows(f"PRAGMA {name}") for name in names]

    usual = settings()
    batches = batched_writes.batches(study.jobs.create(kind="x"), "Deleting", {1: 1}, 1)
    next(batches)
    assert settings()[:2] != usual[:2]
    assert settings()[2:] == usual[2:]
    batches.close()
    assert settings() == usual


def test_a_command_is_told_how_far_its_job_has_come(study, monkeypatch):
    monkeypatch.setattr(batched_writes, "MOST_PEOPLE", 2)
    told = []
    with worker.as_command(closing.forget, study, lambda *step: told.append(step)) as job:
        list(batched_writes.batches(job, "Deleting", dict.fromkeys(range(3), 1), 5))
    assert told == [("Deleting", 2, 5), ("Deleting", 4, 5)]


@pytest.mark.parametrize(("saves", "waited"), [(0, 0.12), (1, 0.225), (40, 0.51), (10_000, 1)])
def test_a_pause_lasts_until_waiting_saves_are_through(
    transactional_db, study, monkeypatch, saves, waited
):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has one writer at a time.")
    job, other, left = study.jobs.create(kind="x"), connection.copy(), iter(range(1, saves + 1))

    def sleep(seconds):
        clock.now += seconds
        if number := next(left, 0):
            other.cursor().execute("UPDATE studies_job SET crashes = %s", [number])

    clock = SimpleNamespace(now=0.0, sleep=sleep, perf_counter=lambda: clock.now)
    monkeypatch.setattr(batched_writes, "time", clock)
    batches = batched_writes.batches(job, "Deleting", {1: 5_000, 2: 5_000}, 2)
    next(batches)
    clock.now += 1
    list(batches)
    other.close()
    assert clock.now - 1 == pytest.approx(waited, abs=0.011)


def test_a_pause_outlasts_a_save_that_is_under_way(transactional_db, study, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has one writer at a time.")
    study.jobs.create(kind="x")
    with closed(
        sqlite3.connect(connection.settings_dict["NAME"], check_same_thread=False)
    ) as other:
        other.execute("UPDATE studies_job SET crashes = 1")
        commit = Timer(0.2, other.commit)
        monkeypatch.setattr(batched_writes, "time", SimpleNamespace(sleep=lambda _: commit.start()))
        assert batched_writes._others_write()
        commit.join()


def test_the_log_starts_afresh_every_few_batches(transactional_db, study, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has this log.")
    monkeypatch.setattr(batched_writes, "MOST_PEOPLE", 1)
    monkeypatch.setattr(batched_writes, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(batched_writes, "_copy_log_in_thread", lambda _: None)  # It lags behind.
    job, size, most = study.jobs.create(kind="x"), 500_000, batched_writes.BATCHES_IN_LOG
    sql.empty_log()
    for (number,) in batched_writes.batches(job, "Storing", dict.fromkeys(range(3 * most), 1), 12):
        study.jobs.update(arguments={"filler": chr(ord("a") + number) * size})
        logged = Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size
    assert size < logged < 2.5 * most * size
