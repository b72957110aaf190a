"""Write in short transactions with pauses between, so that live respondents' saves go on."""

import time
from collections.abc import Iterator, Mapping

from studies import jobs
from studies.models import Job

ANSWERS_AT_ONCE = 2_000
PEOPLE_AT_ONCE = 200
# Longer than SQLite's longest sleep between tries for its lock, so that a waiting save gets in.
PAUSE_SECONDS = 0.12
TURN_SECONDS = 60


def batches(job: Job, doing: str, answers: Mapping[int, int], total: int) -> Iterator[list[int]]:
    """Yield a few people at a time, pausing and reporting progress between batches.

    `answers` gives each person's number of answers.
    """
    is_over, done = jobs.turn(TURN_SECONDS), total - len(answers)
    for number, batch in enumerate(_split(answers)):
        if number:
            if not job.is_command and is_over():
                raise jobs.GaveWay
            time.sleep(PAUSE_SECONDS)
        jobs.report(job, doing, done=done, total=total)
        yield batch
        done += len(batch)


def _split(answers: Mapping[int, int]) -> Iterator[list[int]]:
    batch: list[int] = []
    size = 0
    for person, count in answers.items():
        if batch and (size + count > ANSWERS_AT_ONCE or len(batch) == PEOPLE_AT_ONCE):
            yield batch
            batch, size = [], 0
        batch.append(person)
        size += count
    if batch:
        yield batch
