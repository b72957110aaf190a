from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection

from studies import closing
from studies.jobs import worker
from studies.models import Countdown, Job
from surveys import batched_writes, sql
from surveys.closing import receivers
from surveys.closing.deletion import delete_people
from surveys.models import Answer, Block, Lease, Respondent
from tests.fixtures.instruments import add_people


def test_people_go_with_all_that_refers_to_them_and_nobody_else_does(new_phone):
    new_phone(), new_phone()
    goes, stays = Respondent.objects.all()
    answers = set(stays.answers.all())
    delete_people([goes.pk])
    connection.check_constraints()
    assert (list(Respondent.objects.all()), set(Answer.objects.all())) == ([stays], answers)
    assert Lease.objects.get().block == Block.objects.get(respondent=stays)


@pytest.mark.parametrize(("dies_in", "people", "answered"), [(2, 6, 4), (5, 4, 0)])
def test_a_deletion_that_was_killed_goes_on_where_it_was(
    study, link, monkeypatch, dies_in, people, answered
):
    add_people(link, 6)
    closing.close(study=study, keep_until=study.today(), by=None)
    study.keep_until = study.closed_on = study.today() - timedelta(days=2)
    study.save()
    job = closing.forget.start(study=study, by=None)
    monkeypatch.setattr(batched_writes, "MOST_PEOPLE", 2)
    monkeypatch.setattr(batched_writes, "PAUSE_SECONDS", 0)
    batches = []

    @contextmanager
    def writing():
        with sql.writing():
            yield
            batches.append(None)
            if len(batches) == dies_in:
                raise SystemExit

    monkeypatch.setattr(receivers, "sql", SimpleNamespace(writing=writing, empty_log=sql.empty_log))
    assert Countdown.has_run_out(study)
    with pytest.raises(SystemExit):
        worker.run_next()
    assert Respondent.objects.count() == people
    assert Answer.objects.values("respondent").distinct().count() == answered
    Job.objects.update(lease_until=job.queued_at)
    worker.run_next()
    job.refresh_from_db()
    # Three batches of answers and three of people, and only the one that was cut off twice.
    assert (job.status, job.done, job.total, len(batches)) == ("done", 4, 6, 7)
    assert [model.objects.count() for model in (Respondent, Block, Answer)] == [0, 0, 0]
