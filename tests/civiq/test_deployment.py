"""What an operator relies on: safe settings, a health check, quiet logs, and Celery on Redis."""

import logging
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
from studies.models import Job
from surveys.respondent import saving
from tests.fixtures import command_environment, database_url, redis_command
from tests.fixtures.site import free_port
from tests.governance.fixtures import add_people
from weighting.runs.tasks import weigh_study


def test_behind_tls_djangos_deployment_check_is_clean(civiq):
    words = ("django", "check", "--deploy", "--fail-level", "WARNING")
    done = civiq(*words, CIVIQ_URL="https://survey.example.org", DJANGO_ALLOW_ASYNC_UNSAFE="")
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
    done = civiq("admin", "list", **{variable: value})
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
    monkeypatch.setattr(saving, "save", fail)
    phone.raise_request_exception = False
    assert phone.save(token, q1=1).status_code == 500
    Client().get("/", headers={"host": "203.0.113.9"})
    errors = [record for record in caplog.records if record.levelno >= logging.ERROR]
    log = "\n".join(map(Discreet().format, errors))
    assert ("status 500 on /join/<slug:link>/save/" in log, "ValueError" in log) == (True, True)
    assert not any(secret in log for secret in (said, token, "203.0.113.9", "harbour"))


@pytest.mark.django_db(transaction=True)
def test_jobs_run_through_redis_and_celery_and_outlive_a_lost_message(link, settings, tmp_path):
    redis = redis_command(port := free_port())
    add_people(link, 20)
    environment = command_environment(tmp_path) | {
        "CIVIQ_HOME": str(settings.CIVIQ_HOME),
        "DATABASE_URL": database_url(),
        "REDIS_URL": f"redis://127.0.0.1:{port}",
        "CIVIQ_WORKERS": "1",
    }
    civiq = [sys.executable, "-m", "civiq"]
    start = (
        "from weighting.runs.tasks import *; weigh_study.start(study=Study.objects.get(), by=None)"
    )

    def wait_for_runs(count):
        for _ in range(1200):
            if Job.objects.filter(kind=weigh_study.name, status="done").count() == count:
                return
            time.sleep(0.1)
        pytest.fail(str(list(Job.objects.values_list("kind", "status", "message"))))

    with ExitStack() as stack:

        def launch(*command):
            process = stack.enter_context(subprocess.Popen(command, env=environment, cwd=tmp_path))
            stack.callback(process.send_signal, signal.SIGTERM)

        launch(*redis)
        launch(*civiq, "work")
        subprocess.run([*civiq, "django", "shell", "-c", start], env=environment, check=True)
        wait_for_runs(1)
        # This process has no broker, so only the scheduler can tell the worker of its job.
        weigh_study.start(study=link.study, by=None)
        launch(*civiq, "schedule")
        wait_for_runs(2)
    assert link.study.weighting_runs.count() == 2
