from types import SimpleNamespace

import pytest
from django.db import connection

from studies import closing
from studies.jobs import worker
from surveys import batched_writes, sql


def sizes_of_batches(study, monkeypatch, seconds_an_answer):
    clock = SimpleNamespace(now=0.0, sleep=lambda _: None, perf_counter=lambda: clock.now)
    monkeypatch.setattr(batched_writes, "time", clock)
    answers, seen = dict.fromkeys(range(1_500), 330), []
    for batch in batched_writes.batches(study.jobs.create(kind="x"), "Deleting", answers, 1_500):
        clock.now += 330 * len(batch) * seconds_an_answer
        seen.append(batch)
    assert [person for batch in seen for person in batch] == list(answers)
    return [len(batch) for batch in seen]


@pytest.mark.parametrize(("seconds_an_answer", "people"), [(5e-6, 212), (5e-5, 21), (5e-4, 2)])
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
