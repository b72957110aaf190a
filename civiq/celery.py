"""Run the jobs through Celery, where REDIS_URL is set.

A message only says "look at the queue". The job's row holds its state and its lease, so a message
that is lost or doubled does no harm.
"""

import os
from contextlib import suppress
from typing import Any

import billiard
from celery import Celery, signals
from django.conf import settings
from kombu.exceptions import OperationalError

from studies.jobs import worker

SWEEP_SECONDS = 10

# A worker's process that is spawned, as on macOS, starts from nothing. Celery sets its tasks up
# only if this variable says so, and by default waits less long than Django takes to load.
if billiard.get_start_method() != "fork":
    os.environ["FORKED_BY_MULTIPROCESSING"] = "1"

app = Celery("civiq", broker=settings.REDIS_URL, include=[__name__])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_transport_options={"max_retries": 0, "socket_timeout": 2, "socket_connect_timeout": 2},
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_proc_alive_timeout=60,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    beat_schedule={
        "run_jobs": {
            "task": "civiq.run_jobs",
            "schedule": SWEEP_SECONDS,
            "options": {"expires": SWEEP_SECONDS},
        }
    },
)


@app.task(name="civiq.run_jobs")
def run_jobs() -> None:
    """Take turns at the queue until no job is left."""
    while worker.take_turn():
        pass


@signals.worker_process_init.connect
def send_mail(**_: Any) -> None:
    """Start sending mail in each of the worker's processes."""
    worker.start_sending_mail()


def wake_a_worker() -> None:
    """Ask a Celery worker to look at the queue."""
    with suppress(OperationalError):  # With Redis down, the next sweep finds the job.
        run_jobs.delay()
