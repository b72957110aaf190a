"""People who arrive at the same moment, each on a thread and a connection of their own."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from surveys import keys
from surveys.assignment.places import Sample
from surveys.models import Block, Level, Respondent
from surveys.respondent import admission
from tests.fixtures.study import Phone

pytestmark = pytest.mark.django_db(transaction=True)

PEOPLE = 8


@pytest.fixture(autouse=True)
def slow_checks(monkeypatch):
    """Dawdle between each check and its write, so that without a lock everyone would pass."""
    for owner, name in ((Sample, "has_room_for"), (admission, "is_full"), (admission, "ticket_of")):
        real = getattr(owner, name)

        def dawdle(*arguments, check=real):
            found = check(*arguments)
            time.sleep(0.03)
            return found

        monkeypatch.setattr(owner, name, dawdle)


def at_once(act, phones):
    start = threading.Barrier(len(phones))

    def arrive(phone):
        start.wait()
        try:
            return act(phone).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(phones)) as threads:
        return sorted(threads.map(arrive, phones))


@pytest.fixture
def phones(link):
    waiting = [Phone() for _ in range(PEOPLE)]
    for phone in waiting:
        phone.get(phone.home)
    return waiting


def agree(phone, ticket=""):
    return phone.post(f"{phone.home}consent/1/", {"s1": "yes", "ticket": ticket})


def test_a_hard_quota_holds(phones):
    Level.objects.filter(label="Under 40").update(quota=3, is_hard=True)
    at_once(agree, phones)
    assert at_once(lambda phone: phone.describe(age="Under 40"), phones) == [302] * 3 + [409] * 5
    assert Level.objects.get(label="Under 40").taken == Block.objects.count() == 3


def test_a_links_cap_holds(link, phones):
    link.wave.links.update(cap=3)
    assert at_once(agree, phones) == [302] * 3 + [409] * 5
    assert Respondent.objects.count() == 3


def test_a_ticket_lets_one_person_in(study, link, phones):
    link.wave.links.update(needs_ticket=True)
    link.tickets.create(pk=keys.ticket_key(salt=study.survey.salt, code="ABC"))
    assert at_once(lambda phone: agree(phone, "ABC"), phones) == [302] + [409] * 7
    assert Respondent.objects.count() == 1


def test_many_taps_on_another_block_hand_out_one(new_phone):
    phone = new_phone()
    phone.finish()
    tabs = [Phone() for _ in range(PEOPLE)]
    for tab in tabs:
        tab.cookies = phone.cookies
    assert at_once(Phone.another_block, tabs) == [302] * PEOPLE
    assert Block.objects.count() == 2
