"""Two desks at one moment, each on its own connection. CI runs these on PostgreSQL too."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from django.db import connection

from coins import ledger, lock, rules
from coins.errors import Declined
from coins.models import Entry, Scheme

pytestmark = pytest.mark.django_db(transaction=True)

# Each desk's wallet and ID, and the bags in stock.
RACES = {
    "one wallet": ([("one", "ID-111"), ("one", "ID-222")], 5),
    "one ID": ([("one", "ID-111"), ("two", "id 111")], 5),
    "the last reward": ([("one", "ID-111"), ("two", "ID-222")], 1),
}


@contextmanager
def unguarded(study_id):
    yield Scheme.objects.get(pk=study_id)


@pytest.mark.parametrize("race", RACES)
@pytest.mark.parametrize(("is_guarded", "successes"), [(True, 1), (False, 2)])
def test_it_succeeds_once_and_twice_without_the_guard(
    fair, staff, monkeypatch, race, is_guarded, successes
):
    desks, in_stock = RACES[race]
    rules.equip(venue=fair.venue, supplied={fair.bag: in_stock}, by=None)
    for secret, _ in desks:
        ledger.credit(voucher=fair.voucher(secret), venue=fair.venue, by=staff.field)
    # Each desk waits between its checks and its writes for the other, which a guard holds back.
    meeting, enter = threading.Barrier(2, timeout=0.5 if is_guarded else 30), ledger._enter
    one_by_one = threading.Lock()

    def meet_then_enter(entry):
        with suppress(threading.BrokenBarrierError):
            meeting.wait()
        enter(entry)

    def charge_one_by_one(*what, charge=ledger._charge):
        with one_by_one:
            charge(*what)

    def desk(shown):
        try:
            return bool(fair.redeem(fair.voucher(shown[0]), number=shown[1]))
        except Declined:
            return False
        finally:
            connection.close()

    monkeypatch.setattr(ledger, "_enter", meet_then_enter)
    monkeypatch.setattr(ledger, "_charge", charge_one_by_one)
    if not is_guarded:
        monkeypatch.setattr(lock, "exclusive", unguarded)
    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(desk, desks)) == successes
    assert Entry.objects.filter(kind="redemption").count() == successes
