"""Real servers that are killed, and lose their disk or database, while people answer.

On SQLite this is the small set-up. With DATABASE_URL it is the large one, with Redis and Celery.
"""

import asyncio
import os
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import aiohttp
import pytest
from django.conf import settings
from django.db import connection

from benchmarks.survey import study as bench
from benchmarks.survey.phones import Browser, Phone
from benchmarks.survey.servers import Server
from coins.books import books_of
from coins.models import Entry
from coins.vouchers import Voucher
from items.drafting import runs
from items.drafting.orders import Order
from items.sources.services import add_source
from llms.budget import Budget
from studies.accounts import staff
from studies.models import Job, Role
from surveys import keys
from surveys.models import Answer
from tests.fixtures import command_environment, database_url, redis_command
from tests.fixtures.site import free_port
from tests.items.drafting.servers import listening, obliging
from tests.llms.stored import endpoint_of
from tests.scoring.runs.site import signed_in

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

KILLS, PHONES, SOURCES = 20, 6, 60
IS_LARGE = connection.vendor == "postgresql"


class Retrying(Browser):
    """As the survey's script does, and as a person does who reloads."""

    failures = Counter()

    async def fetch(self, *request, **named):
        for _ in range(600):
            try:
                return await super().fetch(*request, **named)
            except (aiohttp.ClientError, RuntimeError) as error:
                if isinstance(error, RuntimeError) and " gave 500 " not in str(error):
                    raise
                self.failures[isinstance(error, RuntimeError)] += 1
                await asyncio.sleep(0.3)
        raise TimeoutError


class Patient(Retrying, Phone):
    pass


class Site:
    """Each part is a process group, which is started again after it is killed."""

    def __init__(self, folder):
        port, redis = free_port(), free_port()
        civiq = [sys.executable, "-m", "civiq"]
        self.url, self.running = f"http://127.0.0.1:{port}", {}
        self.commands = {"web": [*civiq, "serve", "--port", str(port)]}
        self.environment = command_environment(folder)
        self.environment |= {"CIVIQ_HOME": str(settings.CIVIQ_HOME), "DATABASE_URL": database_url()}
        if IS_LARGE:
            self.environment |= {
                "REDIS_URL": f"redis://127.0.0.1:{redis}",
                "CIVIQ_WEB_PROCESSES": "2",
            }
            self.commands |= {
                "redis": redis_command(redis),
                "workers": [*civiq, "work"],
                "scheduler": [*civiq, "schedule"],
            }
        for part in self.commands:
            self.start(part)

    def start(self, part):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.running[part] = subprocess.Popen(
            self.commands[part], env=self.environment, process_group=0, **quiet
        )

    def kill(self, part):
        os.killpg(self.running[part].pid, signal.SIGKILL)
        self.running[part].wait()

    def processes(self):
        return Server(self.url, self.running["web"].pid).processes()

    def kill_next(self, number):
        """The server and a worker take turns. The small set-up replaces its own workers."""
        if number % 2 == 0 or IS_LARGE:
            self.kill(part := "workers" if number % 2 else "web")
            self.start(part)
        else:
            workers = (
                p
                for p in self.processes()
                if b"\0work\0" in Path(f"/proc/{p}/cmdline").read_bytes()
            )
            os.kill(next(workers), signal.SIGKILL)

    async def have_an_outage(self):
        if IS_LARGE:
            cluster = [os.environ["PGVERSION"], "regress"]  # that of pg_virtualenv
            subprocess.run(["pg_ctlcluster", "-m", "immediate", *cluster, "stop"], check=True)
            await asyncio.sleep(3)
            subprocess.run(["pg_ctlcluster", *cluster, "start"], check=True)
            return
        # No file can be written to, as on a full disk.
        for most in (0, resource.RLIM_INFINITY):
            for process in self.processes():
                with suppress(ProcessLookupError):
                    resource.prlimit(process, resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))
            await asyncio.sleep(3)


async def answer(phone, stop):
    async with phone.http:
        await phone.join()
        while True:
            for position in range(1, len(phone.steps()) + 1):
                await phone.answer(position)
                await asyncio.sleep(0.3)
            await phone.see_thanks()
            if stop.is_set():
                return
            await phone.take_block()


async def redeem(study, url, stop):
    """Returns how many rewards it handed over. Each form is sent again until it gets its reply."""
    desk, reward = Retrying(url, 0), study.rewards.earliest("price")
    volunteer = staff.add(study=study, username="volunteer", roles=[Role.FIELD], by=None)
    session = signed_in(volunteer).cookies["sessionid"].value
    desk.http.cookie_jar.update_cookies({"sessionid": session, "csrftoken": "c" * 32})
    path = f"/studies/bench/desk/{study.venues.get().pk}/redeem/"
    async with desk.http:
        number = 0
        while not stop.is_set() and number < 100:
            code = Voucher.of(study, secret=str(number), total=reward.price).code
            form = {
                "code": code,
                "reward": reward.pk,
                "number": f"ID{number:04}",
                "checked": "photo",
            }
            await desk.send(
                "desk", path, form | {"nonce": number + 1, "csrfmiddlewaretoken": "c" * 32}
            )
            number += 1
            await asyncio.sleep(1)
    return number


async def ordeal(study, site):
    stop, phones = asyncio.Event(), [Patient(site.url, "bench", seed) for seed in range(PHONES)]
    load = asyncio.gather(redeem(study, site.url, stop), *(answer(p, stop) for p in phones))

    async def see_more_answers():
        goal = sum(len(phone.acknowledged) for phone in phones) + 20
        while sum(len(phone.acknowledged) for phone in phones) < goal and not load.done():
            await asyncio.sleep(0.01)

    for number in range(KILLS):
        await see_more_answers()
        site.kill_next(number)
    await see_more_answers()
    await site.have_an_outage()
    await see_more_answers()
    stop.set()
    return phones, (await load)[0]


def test_kills_and_an_outage_lose_and_double_nothing(tmp_path):
    study = bench.open_survey("bench", items=1000).study
    bench.pay_coins(study)
    topic, editor = study.topics.filter(pool="conflict").first(), study.memberships.first().user
    staff.add(study=study, username=editor.username, roles=[Role.EDITOR], by=None)
    for number in range(SOURCES):
        add_source(
            study=study, title="Notes", text=f"The harbour, {number}.", topics=[topic], by=None
        )

    with listening(lambda body: time.sleep(1) or obliging(body)) as model:
        endpoint = endpoint_of(study, name="m", base_url=model.url, model="m", concurrency=1)
        asked = {"endpoint": endpoint, "budget": Budget(), "nonce": uuid4()}
        runs.start(study=study, order=Order(per_source=2), by=editor, **asked)
        site = Site(tmp_path)
        try:
            phones, handed = asyncio.run(ordeal(study, site))
            connection.close()  # The outage may have cut it.
            for _ in range(3000):
                if not Job.objects.filter(status__in=Job.ACTIVE).exists():
                    break
                time.sleep(0.1)
        finally:
            for part in site.running:
                site.kill(part)

    assert min(Retrying.failures[True], Retrying.failures[False]) > 0  # errors, and no server
    acknowledged = [
        (
            keys.respondent_key(salt=study.survey.salt, secret=keys.as_typed(p.recovery_code())),
            *said,
        )
        for p in phones
        for said in p.acknowledged
    ]
    stored = Answer.objects.filter(status="answered").values_list(
        "respondent", "item__code", "revision__options", "value"
    )
    assert sorted(acknowledged) == sorted((w, i, options[k - 1]) for w, i, options, k in stored)
    assert Entry.objects.filter(kind="redemption").count() == handed > 0
    assert set(books_of(study).discrepancies) <= {
        "More coins were credited than finished blocks have earned."
    }
    assert list(Job.objects.exclude(status="done").values_list("kind", "message")) == []
    assert study.items.exclude(source=None).count() == 2 * SOURCES
    print(f"{len(acknowledged)} answers, {handed} rewards, retries {dict(Retrying.failures)}")
