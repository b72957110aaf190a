"""Phones answer on a real server for as long as its worker weighs the study."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.survey import servers
from benchmarks.survey.crowd import print_waits
from benchmarks.survey.phones import Phone
from studies.models import Job, Study
from surveys import keys
from surveys.models import Answer
from weighting.runs.tasks import weigh_study

PHONES, READING_SECONDS = 40, 1


def answer_during_job(study: Study) -> bool:
    """The server starts afresh, so it also does its upkeep meanwhile."""
    is_over = threading.Event()
    with servers.civiq() as server, ThreadPoolExecutor(1) as thread:
        answering = thread.submit(asyncio.run, crowd(server.url, study.slug, is_over))
        began, job = time.perf_counter(), weigh_study.start(study=study, by=None)
        try:
            while job.is_active:
                time.sleep(0.5)
                job.refresh_from_db()
        finally:
            is_over.set()
        clock = time.perf_counter() - began
        phones, errors = answering.result()
    print(f"\n{PHONES} phones answer until the weighting job is {job.status}, after {clock:.0f} s")
    print_waits(phones)
    print(f"{len(errors)} errors", *(repr(error)[:300] for error in errors[:5]), sep="\n")
    if errors:
        return False
    secrets = (keys.as_typed(phone.recovery_code()) for phone in phones)
    people = [keys.respondent_key(salt=study.survey.salt, secret=secret) for secret in secrets]
    study.respondents.filter(pk__in=people).update(simulated=True)
    stored = Answer.objects.filter(respondent__in=people, turn__gt=0).count()
    acknowledged = sum(len(phone.acknowledged) for phone in phones)
    print(f"{acknowledged:,} answers acknowledged, and {stored:,} stored after a kill")
    return job.status == Job.Status.DONE and stored == acknowledged


async def crowd(
    url: str, slug: str, is_over: threading.Event
) -> tuple[list[Phone], list[BaseException]]:
    phones = [Phone(url, slug, seed) for seed in range(PHONES)]
    journeys = (_journey(phone, is_over) for phone in phones)
    endings = await asyncio.gather(*journeys, return_exceptions=True)
    return phones, [ending for ending in endings if ending]


async def _journey(phone: Phone, is_over: threading.Event) -> None:
    """Nothing is tried twice. Once the job is over, they finish their block without a pause."""
    async with phone.http:
        await asyncio.sleep(phone.rng.uniform(0, 3))
        await phone.join()
        while True:
            for position in range(1, len(phone.steps()) + 1):
                if not is_over.is_set():
                    await asyncio.sleep(phone.rng.uniform(0, 2 * READING_SECONDS))
                await phone.answer(position)
            await phone.see_thanks()
            if is_over.is_set():
                return
            await phone.take_block()
