"""Requests that wait together are stored together, and each reply still tells the truth."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest
from django.db import IntegrityError, connection, transaction

from civiq.web.turns import Queue, Turns
from studies.models import Event, Study

pytestmark = pytest.mark.django_db(transaction=True)


def stored():
    """What another connection sees, which is what has been committed."""

    def read():
        try:
            return sorted(Study.objects.values_list("slug", flat=True))
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as other:
        return other.submit(read).result()


def serve(*requests):
    """Queue each (queue, work) at once. Return each status, with what was stored when it came."""
    turns = Turns(*{id(queue): queue for queue, _ in requests}.values())

    async def one(queue, work):
        return (await turns.add(queue, work)).status, stored()

    async def together():
        replies = await asyncio.gather(*(one(*each) for each in requests), return_exceptions=True)
        await turns.add(requests[0][0], lambda: connection.close() or reply(200))
        return replies

    with ThreadPoolExecutor(1) as apart:  # A browser's fixture may have a loop in this thread.
        return apart.submit(asyncio.run, together()).result()


def reply(status):
    return SimpleNamespace(status=status)


def saving(slug):
    def work():
        with transaction.atomic():
            Study.objects.create(slug=slug, name=slug)
        return reply(204)

    return work


def test_no_reply_leaves_before_its_whole_turn_is_committed():
    saves, seen = Queue(60, writes=True), []
    looking = lambda: seen.append(stored()) or reply(204)  # noqa: E731
    replies = serve(*((saves, work) for work in (saving("a"), saving("b"), looking)))
    assert (seen, replies) == ([[]], [(204, ["a", "b"])] * 3)


def fails():
    with transaction.atomic():
        Study.objects.create(slug="half", name="half")
        transaction.set_rollback(True)
    return reply(500)


def hides_a_fault():
    with suppress(IntegrityError):
        Study.objects.create(slug="a", name="a")
    return reply(200)


def fails_only_at_the_commit():
    try:
        with transaction.atomic():
            Event.objects.create(study_id=404, name="Of no study", held_on="2030-01-01")
    except IntegrityError:
        return reply(500)
    return reply(204)


@pytest.mark.parametrize(
    ("work", "status"), [(fails, 500), (hides_a_fault, 200), (fails_only_at_the_commit, 500)]
)
def test_a_fault_in_one_request_loses_no_other(work, status):
    saves = Queue(60, writes=True)
    first, faulty, last = serve((saves, saving("a")), (saves, work), (saves, saving("b")))
    assert (first[0], faulty[0], last) == (204, status, (204, ["a", "b"]))
    assert "a" in first[1]


def test_an_error_that_escapes_leaves_nobody_waiting_and_calls_nothing_saved():
    saves = Queue(60, writes=True)
    first, faulty, last = serve((saves, saving("a")), (saves, lambda: 1 / 0), (saves, saving("b")))
    assert (type(first), type(faulty), last) == (ZeroDivisionError, ZeroDivisionError, (204, ["b"]))


def test_a_long_queue_delays_another_by_one_turn_and_all_share_a_thread():
    packs, pages, order = Queue(0, writes=False), Queue(0, writes=False), []

    def named(name):
        return lambda: order.append((name, threading.get_ident())) or reply(200)

    serve(*((packs, named(n)) for n in (1, 2, 3)), (pages, named("page")))
    names, threads = zip(*order, strict=True)
    assert (names, len(set(threads))) == ((1, "page", 2, 3), 1)


@pytest.mark.parametrize(("patience", "expected"), [(60, [1, 2, 3, 0]), (1e-9, [0, 1, 2, 3])])
def test_a_patient_queue_lets_others_go_first_but_not_for_good(patience, expected):
    packs, pages, order = Queue(0, writes=False, patience=patience), Queue(0, writes=False), []
    serve(*((pages if n else packs, lambda n=n: order.append(n) or reply(200)) for n in range(4)))
    assert order == expected


def test_a_backlog_in_a_patient_queue_waits_afresh_after_each_turn(monkeypatch):
    packs, pages, order = Queue(0, writes=False, patience=2.5), Queue(0, writes=False), []
    # Each request takes one second by this clock.
    monkeypatch.setattr("civiq.web.turns.time", SimpleNamespace(monotonic=lambda: len(order)))

    def named(name):
        return lambda: order.append(name) or reply(200)

    serve(*[(pages, named("."))] * 8, *[(packs, named("P"))] * 4)
    assert "".join(order) == "...P...P..PP"


def test_of_two_patient_queues_the_less_patient_goes_first():
    packs, saves = Queue(0, writes=False, patience=600), Queue(0, writes=False, patience=60)
    order = []
    serve(*((saves if n else packs, lambda n=n: order.append(n) or reply(200)) for n in range(4)))
    assert order == [1, 2, 3, 0]
