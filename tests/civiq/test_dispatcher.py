"""The process that stands by beside the web server."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
import pytest
from django.utils import timezone

from studies.jobs import chores, worker
from tests.civiq.environment import on_the_tests_site
from tests.civiq.test_deployment import wait_until
from tests.conftest import ROOT

# Python runs this first in the dispatcher and its workers. A stand-in for pandas saves its import.
HURRIED = """
import os, pathlib, sys, time, django
django.setup()
from civiq.commands import work
from studies import jobs
from studies.jobs import chores

def wait_for(job):
    while not os.path.exists(job.arguments["file"]):
        time.sleep(0.05)
    return ""

def count_rounds(memory=chores.memory("test")):
    memory["rounds"] = memory.get("rounds", 0) + 1
    pathlib.Path("rounds").write_text(str(memory["rounds"]))
    if os.path.exists("recount"):
        sys.modules["pandas"] = sys

jobs.kind("waiting", title="Waiting", rule=jobs.SEE_JOBS)(wait_for)
chores._chores[:], chores.EVERY_SECONDS, work.LINGER_SECONDS = [count_rounds], 0.2, 0.2
"""


@pytest.fixture
def stand_by(transactional_db, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(HURRIED)
    environment = on_the_tests_site(tmp_path) | {"DJANGO_SETTINGS_MODULE": "civiq.settings"}
    environment["PYTHONPATH"] = f"{tmp_path}:{ROOT}"
    started = []

    def stand_by():
        command = [sys.executable, "-m", "civiq", "work", "--stand-by", "test"]
        started.append(psutil.Popen(command, env=environment, cwd=tmp_path, process_group=0))
        return started[-1]

    yield stand_by
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_workers_live_while_jobs_do_and_chores_remember_past_a_handover(stand_by, study, tmp_path):
    first = stand_by()
    wait_until((tmp_path / "rounds").exists)
    assert first.children() == []
    for number in range(2):
        study.jobs.create(kind="waiting", arguments={"file": "go", "number": number})
    wait_until(study.jobs.filter(status="running").exists)
    assert len(first.children()) == 1  # CIVIQ_WORKERS is 1.
    (tmp_path / "recount").touch()
    with pytest.raises((psutil.TimeoutExpired, subprocess.TimeoutExpired)):
        first.wait(0.6)
    (tmp_path / "go").touch()
    assert first.wait(60) == 0
    assert list(study.jobs.values_list("status", "attempts")) == [("done", 1), ("done", 1)]

    rounds = int((tmp_path / "rounds").read_text())
    (tmp_path / "rounds").unlink()
    assert stand_by().wait(60) == 0
    assert int((tmp_path / "rounds").read_text()) > rounds >= 3


@pytest.mark.slow
def test_stopping_the_dispatcher_stops_its_workers(stand_by, study):
    study.jobs.create(kind="waiting", arguments={"file": "never"})
    process = stand_by()
    wait_until(study.jobs.filter(status="running").exists)
    (child,) = process.children()
    process.terminate()
    process.wait(60)
    assert not child.is_running()


def test_a_worker_is_wanted_for_each_job_only_while_one_waits(transactional_db, study):
    lease = timezone.now() + worker.LEASE
    study.jobs.create(kind="x", status="running", lease_until=lease)
    study.jobs.create(kind="x", status="running", lease_until=lease, is_command=True)
    assert worker.wanted() == 0
    study.jobs.create(kind="x")
    assert worker.wanted() == 2


def test_no_thread_is_stopped_while_one_is_at_work():
    mail, upkeep = threading.Lock(), threading.Lock()
    with upkeep:
        assert not worker.stop_between_rounds([mail, upkeep])
    assert worker.stop_between_rounds([mail, upkeep])
    assert (mail.locked(), upkeep.locked()) == (True, True)


def test_what_chores_remember_is_taken_over_only_once(tmp_path):
    chores.hand_over(path := tmp_path / "scratch" / "upkeep")
    assert [chores.take_over(path), chores.take_over(path)] == [True, False]
