"""What an operator relies on: safe settings, a health check, quiet logs, and Celery on Redis."""

import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from civiq.logs import Discreet
from studies import closing
from studies.models import Job, Study
from surveys.respondent import answers
from tests.civiq.environment import on_the_tests_site
from tests.fixtures import redis_command
from tests.fixtures.site import free_port
from tests.governance.fixtures import add_people
from weighting.runs.tasks import weigh_study


def test_behind_tls_djangos_deployment_check_is_clean(civiq):
    words = ("django", "check", "--deploy", "--fail-level", "WARNING")
    tls = {"CIVIQ_URL": "https://survey.example.org", "DJANGO_ALLOW_ASYNC_UNSAFE": ""}
    done = civiq(*words, afresh=True, **tls)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CIVIQ_URL", "survey.example.org"),
        ("CIVIQ_PROXIES", "127.0.0.1, nginx"),
        ("DATABASE_URL", "civiq"),
        ("DATABASE_URL", "postgres://civiq:hush/hush@localhost/civiq"),
    ],
)
def test_a_malformed_address_is_refused_in_one_sentence(civiq, variable, value):
    done = civiq("admin", "list", afresh=True, **{variable: value})
    assert done.stderr.startswith(f"civiq admin: {variable} ")
    assert (done.returncode, done.stderr.count("\n"), "hush" in done.stderr) == (1, 1, False)


def test_health_tells_of_jobs_that_no_worker_takes(client, study):
    def health():
        reply = client.get("/health/")
        return reply.status_code, reply.json()["jobs"]

    study.jobs.create(kind="weigh")
    assert health() == (200, True)
    study.jobs.update(queued_at=timezone.now() - timedelta(minutes=6))
    assert health() == (503, False)
    study.jobs.create(kind="weigh", status="running", lease_until=timezone.now())
    assert health() == (200, True)


def test_an_upload_past_the_limit_is_refused_unread(client, staff):
    def status(size):
        sent = {"content_type": "multipart/form-data; boundary=x", "CONTENT_LENGTH": str(size)}
        return client.post("/studies/harbour/items/import/", b"x", **sent).status_code

    assert status(4_000_000) == 413
    client.force_login(staff.editor)
    assert status(2_000_000_000) == 413


def test_the_log_of_a_fault_holds_nothing_that_was_sent(new_phone, monkeypatch, caplog):
    def fail(*_, **__):
        raise ValueError(said)

    phone, said = new_phone(), "a term in Thornwick"
    token = phone.token()
    monkeypatch.setattr(answers, "save", fail)
    phone.raise_request_exception = False
    assert phone.save(token, q1=1).status_code == 500
    Client().get("/", headers={"host": "203.0.113.9"})
    errors = [record for record in caplog.records if record.levelno >= logging.ERROR]
    log = "\n".join(map(Discreet().format, errors))
    assert ("status 500 on /join/<slug:link>/save/" in log, "ValueError" in log) == (True, True)
    assert not any(secret in log for secret in (said, token, "203.0.113.9", "harbour"))


CIVIQ = [sys.executable, "-m", "civiq"]
# The command, with a kind of job that never ends and with chores five times a second.
HURRIED = """
import time, django
django.setup()
from civiq import cli
from studies import jobs
from studies.jobs import chores
jobs.kind("endless", title="Endless", rule=jobs.SEE_JOBS)(lambda job: time.sleep(600))
chores.EVERY_SECONDS = 0.2
cli.main()
"""
SPAWNING = "import billiard, civiq.cli; billiard.set_start_method('spawn'); civiq.cli.main()"


@pytest.fixture
def launch(transactional_db, tmp_path):
    """Start a program on the tests' database, with one job at a time. It is killed afterwards."""
    environment = on_the_tests_site(tmp_path)
    with ExitStack() as stack:

        def launch(*command, **more):
            process = subprocess.Popen(command, env=environment | more, process_group=0)
            stack.enter_context(process)
            stack.callback(os.killpg, process.pid, signal.SIGKILL)

        yield launch


@pytest.fixture
def redis(launch):
    launch(*redis_command(port := free_port()))
    return {"REDIS_URL": f"redis://127.0.0.1:{port}"}


def wait_until(is_so):
    for _ in range(600):
        if is_so():
            return
        time.sleep(0.1)
    pytest.fail(str(list(Job.objects.values_list("kind", "status", "message"))))


def test_jobs_run_in_celerys_spawned_processes_and_outlive_a_lost_message(link, launch, redis):
    add_people(link, 20)
    done = Job.objects.filter(kind=weigh_study.name, status="done")
    start = (
        "from weighting.runs.tasks import *; weigh_study.start(study=Study.objects.get(), by=None)"
    )
    launch(sys.executable, "-c", SPAWNING, "work", **redis)
    launch(*CIVIQ, "django", "shell", "-c", start, **redis)
    wait_until(lambda: done.count() == 1)
    # This process has no broker, so only the scheduler can tell the worker of its job.
    weigh_study.start(study=link.study, by=None)
    launch(*CIVIQ, "schedule", **redis)
    wait_until(lambda: done.count() == 2)
    assert link.study.weighting_runs.count() == 2


@pytest.mark.parametrize("set_up", ["small", "large"])
def test_a_deletion_that_is_due_does_not_wait_for_long_jobs(launch, link, request, set_up):
    add_people(link, 3)
    study, broker = link.study, request.getfixturevalue("redis") if set_up == "large" else {}
    closing.close(study=study, keep_until=study.today(), by=None)
    for _ in range(3):
        study.jobs.create(kind="endless")
    launch(sys.executable, "-c", HURRIED, "work", **broker)
    if broker:
        launch(sys.executable, "-c", HURRIED, "schedule", **broker)
        wake = "from civiq.celery import *; wake_a_worker()"
        launch(*CIVIQ, "django", "shell", "-c", wake, **broker)
    wait_until(study.jobs.filter(kind="endless", status="running").exists)

    Study.objects.update(keep_until=study.today() - timedelta(days=2))
    wait_until(lambda: not study.respondents.exists())
    endless = study.jobs.filter(kind="endless").values_list("status", flat=True)
    assert sorted(endless) == ["queued", "queued", "running"]
