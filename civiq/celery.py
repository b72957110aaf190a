"""With REDIS_URL, Celery runs the jobs and the chores.

A message only says "look at the queue". The job's row holds its state and its lease, so a message
that is lost or doubled does no harm.
"""

from contextlib import suppress
from typing import Any

from celery import Celery, signals
from django.conf import settings
from kombu.exceptions import OperationalError

from studies import chores, worker

SWEEP_SECONDS = 10

app = Celery("civiq", broker=settings.REDIS_URL)
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_transport_options={"max_retries": 0, "socket_timeout": 2, "socket_connect_timeout": 2},
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    beat_schedule={
        name: {"task": f"civiq.{name}", "schedule": seconds, "options": {"expires": seconds}}
        for name, seconds in (("run_jobs", SWEEP_SECONDS), ("do_chores", chores.EVERY_SECONDS))
    },
)


@app.task(name="civiq.run_jobs")
def run_jobs() -> None:
    while worker.take_turn():
        pass


@app.task(name="civiq.do_chores")
def do_chores() -> None:
    chores.do_all()


@signals.worker_process_init.connect
def send_mail(**_: Any) -> None:
    worker.start_sending_mail()


def wake_a_worker() -> None:
    with suppress(OperationalError):  # With Redis down, the next sweep finds the job.
        run_jobs.delay()
