from datetime import timedelta

import pytest
from django.db import connection

from studies import closing
from studies.jobs import worker
from studies.models import Countdown, Job
from surveys import batched_writes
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


def test_a_deletion_that_was_killed_goes_on_where_it_was(study, link, monkeypatch):
    add_people(link, 6)
    closing.close(study=study, keep_until=study.today(), by=None)
    study.keep_until = study.closed_on = study.today() - timedelta(days=2)
    study.save()
    job = closing.forget.start(study=study, by=None)
    monkeypatch.setattr(batched_writes, "MOST_PEOPLE", 2)
    monkeypatch.setattr(batched_writes, "PAUSE_SECONDS", 0)
    batches = []

    def die_in_the_second(keys):
        delete_people(keys)
        batches.append(keys)
        if len(batches) == 2:
            raise SystemExit

    monkeypatch.setattr(receivers, "delete_people", die_in_the_second)
    assert Countdown.has_run_out(study)
    with pytest.raises(SystemExit):
        worker.run_next()
    assert Respondent.objects.count() == Answer.objects.values("respondent").distinct().count() == 4
    Job.objects.update(lease_until=job.queued_at)
    worker.run_next()
    job.refresh_from_db()
    assert (job.status, job.done, job.total, len(batches)) == ("done", 4, 6, 4)
    assert [model.objects.count() for model in (Respondent, Block, Answer)] == [0, 0, 0]
