import json
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from studies import access, jobs
from studies.errors import Refused
from studies.jobs import worker
from studies.models import Job
from tabular import steps as tabular_steps


@jobs.kind("tests.echo", title="Echo", rule=access.SEE_STUDY)
def echo(job):
    if "refuse" in job.arguments:
        raise Refused(job.arguments["refuse"])
    return job.arguments["url"]


@jobs.kind("tests.steps", title="Three steps", rule=access.MANAGE_STAFF)
def steps(job):
    for step in range(job.done, 3):
        if step == job.arguments.get("cancel_in"):
            jobs.cancel(job=job, by=None)
        jobs.report(job, "Stepping", done=step + 1, total=3)
        if jobs.others_wait():
            raise jobs.GaveWay
    return "/steps/"


def finished(job):
    while worker.run_next():
        pass
    job.refresh_from_db()
    return job


def abandon(job, lease, **fields):
    lease_until = timezone.now() + timedelta(seconds=lease)
    Job.objects.filter(pk=job.pk).update(status="running", lease_until=lease_until, **fields)


def test_starting_a_job_twice_queues_it_once(study):
    first, second, other = (echo.start(study=study, by=None, url=url) for url in "aab")
    assert first == second != other


def test_a_finished_jobs_page_leads_to_its_result(client, study, staff):
    job = echo.start(study=study, by=staff.lead, url="/result/")
    client.force_login(staff.lead)
    assert "Waiting to start" in client.get(job.get_absolute_url()).text
    assert client.get(finished(job).get_absolute_url()).url == "/result/"


@pytest.mark.parametrize(
    ("arguments", "message"), [({"refuse": "Not today."}, "Not today."), ({}, "It hit a fault")]
)
def test_a_failed_job_says_why(study, arguments, message):
    job = finished(echo.start(study=study, by=None, **arguments))
    assert job.status == "failed"
    assert job.message.startswith(message)


@pytest.mark.parametrize(
    ("crashes", "lease", "status"),
    [(0, 60, "running"), (0, -1, "done"), (worker.MOST_CRASHES - 1, -1, "failed")],
)
def test_a_job_is_taken_up_again_only_after_its_lease(study, crashes, lease, status):
    job = echo.start(study=study, by=None, url="/result/")
    abandon(job, lease, crashes=crashes)
    assert finished(job).status == status


def test_a_job_that_is_cancelled_while_it_waits_never_starts(study):
    job = steps.start(study=study, by=None)
    jobs.cancel(job=job, by=None)
    assert (finished(job).status, job.done) == ("cancelled", 0)


def test_a_running_job_stops_at_its_next_report_and_resumes_from_there(client, study, staff):
    job = finished(steps.start(study=study, by=None, cancel_in=1))
    assert (job.status, job.done) == ("cancelled", 2)
    client.force_login(staff.lead)
    for _ in range(2):
        client.post(f"{job.get_absolute_url()}resume/")
    assert (finished(job).status, job.done, job.started_by) == ("done", 3, staff.lead)
    assert study.audit_trail.filter(action="job.resumed").count() == 1


def test_a_job_whose_worker_dies_while_it_is_stopping_stays_stopped(study):
    job = steps.start(study=study, by=None)
    abandon(job, 60)
    jobs.cancel(job=job, by=None)
    assert finished(job).status == "stopping"
    study.jobs.update(lease_until=timezone.now())
    assert (finished(job).status, job.done) == ("cancelled", 0)


def test_a_worker_that_lost_its_job_stops_at_its_next_report(study):
    job = steps.start(study=study, by=None)
    abandon(job, 60, attempts=job.attempts + 1)
    with pytest.raises(jobs.Cancelled):
        jobs.report(job, "Stepping", done=1, total=3)
    assert study.jobs.get().done == 0


def test_a_long_job_gives_way_to_one_that_waits(study, staff):
    long = steps.start(study=study, by=None)
    short = echo.start(study=study, by=staff.lead, url="/a/")
    study.jobs.update(attempts=100)  # Turns are no crashes, however many.
    worker.run_next()
    worker.run_next()
    assert list(study.jobs.order_by("pk").values_list("status", "done")) == [
        ("queued", 1),
        ("done", 0),
    ]
    assert finished(long).status == finished(short).status == "done"


def test_a_job_that_nobody_started_waits_longer(study):
    echo.start(study=study, by=None, url="/a/")
    assert not jobs.others_wait()
    study.jobs.update(queued_at=timezone.now() - jobs.PATIENCE)
    assert jobs.others_wait()


def test_no_worker_takes_over_from_a_killed_command(study):
    with worker.as_command(echo, study) as job:
        assert job.is_active
    abandon(job, -1)
    assert not worker.run_next()
    assert finished(job).is_interrupted
    with pytest.raises(Refused, match="run the same command again"):
        jobs.resume(job=job, by=None)


def test_staff_see_and_stop_only_the_jobs_that_they_could_start(client, study, staff):
    job = steps.start(study=study, by=None)
    client.force_login(staff.editor)
    assert "Three steps" not in client.get("/studies/harbour/jobs/").text
    assert client.post(f"{job.get_absolute_url()}cancel/").status_code == 403
    client.force_login(staff.lead)
    assert "Three steps" in client.get("/studies/harbour/jobs/").text
    assert "was cancelled" in client.post(f"{job.get_absolute_url()}cancel/", follow=True).text


@pytest.mark.usefixtures("without_counts")
def test_the_list_of_jobs_takes_few_queries(client, study, staff, django_assert_max_num_queries):
    for number in range(12):
        echo.start(study=study, by=staff.lead, url=number)
    client.force_login(staff.lead)
    with django_assert_max_num_queries(6):
        assert client.get("/studies/harbour/jobs/").text.count("Echo") == 12


@jobs.kind("tests.loop", title="A long loop", rule=access.MANAGE_STAFF)
def loop(job):
    seen = []
    for stage in ("", "Counting"):
        jobs.report(job, stage, done=1, total=4)
        for letter in tabular_steps.steps("ab", "letter"):
            seen.append(Job.objects.values_list("message", "done").get(pk=job.pk))
            if letter == job.arguments.get("cancel_in"):
                jobs.cancel(job=job, by=None)
    with transaction.atomic():
        list(tabular_steps.steps("cd", "unseen"))
    return json.dumps([*seen, Job.objects.get(pk=job.pk).message])


@pytest.mark.django_db(transaction=True)
def test_a_loops_steps_show_within_its_stage_and_end_a_cancelled_job(study, monkeypatch):
    monkeypatch.setattr(jobs, "STEP_SECONDS", 3600)
    assert "letter" not in finished(loop.start(study=study, by=None)).result_url
    monkeypatch.setattr(jobs, "STEP_SECONDS", 0)
    assert json.loads(finished(loop.start(study=study, by=None)).result_url) == [
        ["A long loop: letter 1 of 2", 1],
        ["A long loop: letter 2 of 2", 1],
        ["Counting: letter 1 of 2", 1],
        ["Counting: letter 2 of 2", 1],
        "Counting: letter 2 of 2",
    ]
    monkeypatch.setattr(jobs, "report", lambda *_, **__: None)
    assert finished(loop.start(study=study, by=None, cancel_in="a")).status == "cancelled"
