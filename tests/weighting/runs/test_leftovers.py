"""Respondents' rows must not stay in a place that no withdrawal reaches."""

import os
from datetime import date

import pytest

from studies.jobs import chores, worker
from studies.models import Job, Study
from surveys import signals
from surveys.respondent.withdrawal import withdraw
from weighting.runs import membership
from weighting.runs.models import Run
from weighting.runs.tasks import weigh_study


@pytest.fixture
def home(settings, tmp_path):
    settings.CIVIQ_HOME = tmp_path / "home"
    settings.CIVIQ_HOME.mkdir()
    return settings.CIVIQ_HOME


@pytest.fixture
def job(home, study, staff, new_phone):
    for age in ("Under 40", "40 or over"):
        new_phone(age=age).finish(q1=4)
    return weigh_study.start(study=study, by=staff.researcher)


def files_with_people(home):
    return {path.name for path in home.rglob("*.csv") if b"\nr-" in path.read_bytes()}


def test_a_run_is_not_kept_past_the_studys_last_day(job, study, home, monkeypatch):
    save = membership.save

    def lapse_then_save(*arguments):
        Study.objects.update(closed_on=date(2020, 1, 1), keep_until=date(2020, 1, 1))
        save(*arguments)

    monkeypatch.setattr(membership, "save", lapse_then_save)
    worker.run(job)
    assert not study.weighting_runs.exists()
    chores.do_all()
    assert files_with_people(home) == set()


def test_what_a_killed_worker_left_goes_once_its_job_has_ended(job, home, monkeypatch):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as killed:
        killed.setattr(membership, "save", die)
        killed.setattr("tempfile.TemporaryDirectory._rmtree", lambda *_, **__: None)
        with pytest.raises(SystemExit):
            worker.run(job)
    chores.do_all()
    assert files_with_people(home) == {"respondents.csv", "weights.csv"}
    Job.objects.update(status=Job.Status.CANCELLED)
    chores.do_all()
    assert files_with_people(home) == set()


def test_upkeep_leaves_a_saved_run_alone(job, home):
    worker.run(job)
    # As when its worker lost the lease just after saving it.
    Job.objects.update(status=Job.Status.FAILED)
    chores.do_all()
    assert files_with_people(home) == {"weights.csv", "people.csv", "answers.csv", "design.csv"}


def test_files_go_whose_run_was_never_saved(job, home):
    worker.run(job)
    Run.objects.all().delete()
    chores.do_all()
    assert files_with_people(home) == set()


def test_the_copy_that_a_killed_withdrawal_left_goes_but_not_one_in_use(job):
    worker.run(job)
    left, in_use = (Run.objects.get().folder / name for name in (".civiq-a", ".civiq-b"))
    left.mkdir()
    in_use.mkdir()
    os.utime(left, (0, 0))
    chores.do_all()
    assert (left.exists(), in_use.exists()) == (False, True)


def test_a_withdrawal_reaches_the_runs_though_its_process_died_first(job, study, monkeypatch):
    worker.run(job)
    key = study.respondents.first().pk
    with monkeypatch.context() as killed:
        killed.setattr(signals.withdrawn, "send", lambda *_, **__: None)
        withdraw(study=study, key=key)
    chores.do_all()
    assert len(membership.weights_in(Run.objects.get().folder)) == 1
    assert not membership.load(Run.objects.get().folder, "rake").is_whole
