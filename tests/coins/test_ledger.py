import random
from collections import Counter
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from decimal import Decimal

import pytest

from coins import books, door, identity, ledger, rules
from coins.errors import Declined
from coins.models import Entry, Person, Stock, Wallet
from studies.errors import Refused

WHY = ledger.REASONS[0]


def undo(handover, staff, reason=WHY):
    return ledger.reverse(
        entry=handover.entry, person_key=handover.person_key, reason=reason, by=staff.field
    )


def test_a_voucher_is_credited_once_and_never_above_the_cap(fair, staff):
    balances = [
        ledger.credit(voucher=fair.voucher(total=total), venue=fair.venue, by=staff.field).balance
        for total in (20, 20, 10, 30, 20, 90)
    ]
    assert balances == [20, 20, 20, 30, 30, 50]


def test_a_form_sent_twice_redeems_once(fair):
    first, second = (fair.redeem(fair.voucher(), fair.pin, nonce=7) for _ in range(2))
    assert (first.is_replay, second.is_replay, Wallet.objects.get().balance) == (False, True, 40)


@pytest.mark.parametrize("typed", ["d123456", " D 123 456 ", "D.123–456", "Ｄ123456"])
def test_one_id_has_one_limit_across_wallets_however_it_is_typed(fair, typed):
    fair.redeem(fair.voucher("one"), number="D123-456")
    with pytest.raises(Declined, match="has redeemed 30"):
        fair.redeem(fair.voucher("two"), number=typed)


@pytest.mark.parametrize(("scope", "handed"), [("study", 1), ("event", 2)])
def test_the_limit_holds_for_the_study_or_for_each_event(study, fair, scope, handed):
    rules.set_rules(study=study, per_block=10, cap=50, scope=scope, alternative="", by=None)
    standing = rules.open_venue(study=study, event=None, by=None)
    rules.equip(venue=standing, supplied={fair.bag: 1}, by=None)
    for secret, venue in (("one", fair.venue), ("two", standing)):
        with suppress(Declined):
            fair.redeem(fair.voucher(secret), at=venue)
    assert Entry.objects.filter(kind="redemption").count() == handed


def test_an_alternative_to_a_photo_id_needs_the_studys_leave(study, fair):
    with pytest.raises(Declined, match="photo ID is needed"):
        fair.redeem(fair.voucher(), is_alternative=True)
    rules.set_rules(study=study, per_block=10, cap=50, scope="study", alternative="A bill", by=None)
    assert fair.redeem(fair.voucher(), is_alternative=True).entry.without_photo_id


def test_a_mistake_is_reversed_once_with_a_reason_and_nothing_is_rewritten(fair, staff):
    handover = fair.redeem(fair.voucher())
    with pytest.raises(Declined, match="reason"):
        undo(handover, staff, "")
    assert undo(handover, staff) == undo(handover, staff)
    assert sorted(Entry.objects.values_list("coins", flat=True)) == [-30, 30, 50]
    assert fair.redeem(fair.voucher()).entry.wallet.balance == 20
    with pytest.raises(TypeError):
        handover.entry.delete()


def test_a_pass_admits_once_and_within_capacity(fair, staff):
    rules.equip(venue=fair.venue, supplied={}, capacity=1, by=None)
    at = {"venue": fair.venue, "by": staff.field}
    for _ in range(2):
        door.admit(voucher=fair.voucher("one", 10), nonce=1, **at)
    with pytest.raises(Declined, match="already used"):
        door.admit(voucher=fair.voucher("one", 20), nonce=2, **at)
    with pytest.raises(Declined, match="full"):
        door.admit(voucher=fair.voucher("two"), nonce=3, **at)
    door.take_back(voucher=fair.voucher("one"), nonce=1, **at)
    door.admit(voucher=fair.voucher("two"), nonce=3, **at)
    assert fair.venue.admissions.count() == 1


def test_promised_coins_cannot_be_lowered(study, fair):
    with pytest.raises(Refused, match="only go up"):
        rules.set_rules(study=study, per_block=5, cap=50, scope="study", alternative="", by=None)


def test_closing_destroys_the_key_and_a_lost_key_is_never_replaced(study, fair, settings):
    key = settings.CIVIQ_HOME / "id-keys" / f"{rules.scheme_of(study).key_check}.key"
    kept = key.read_bytes()
    identity.destroy_key(rules.scheme_of(study))
    with pytest.raises(Declined, match="lost its key"):
        fair.redeem(fair.voucher())
    key.write_bytes(kept)
    rules.close(study=study, by=None)
    assert not key.exists()
    with pytest.raises(Declined, match="closed"):
        fair.redeem(fair.voucher())


def undo_by_id(fair, staff, entry, number, secret="one"):
    key = ledger.payer_of(entry=entry, voucher=fair.voucher(secret), number=number, by=staff.field)
    return ledger.reverse(entry=entry, person_key=key, reason=WHY, by=staff.field)


def test_the_id_frees_the_limit_of_the_event_at_which_it_was_charged(study, fair, staff):
    rules.set_rules(study=study, per_block=10, cap=50, scope="event", alternative="", by=None)
    standing = rules.open_venue(study=study, event=None, by=None)
    rules.equip(venue=standing, supplied={fair.pin: 1}, by=None)
    fair.redeem(fair.voucher(), fair.pin, at=standing)
    undo_by_id(fair, staff, fair.redeem(fair.voucher()).entry, "d 123 456")
    assert sorted(Person.objects.values_list("redeemed", flat=True)) == [0, 10]


def test_an_entry_without_a_seal_frees_no_more_than_the_id_has_redeemed(fair, staff):
    fair.redeem(fair.voucher("two"), fair.pin, "ID-222")
    entry = fair.redeem(fair.voucher()).entry
    entry.seal = ""
    for number in ("ID-222", "never shown"):
        with pytest.raises(Declined, match="Not the same ID"):
            undo_by_id(fair, staff, entry, number)
    undo_by_id(fair, staff, entry, "D123-456")
    assert sorted(Person.objects.values_list("redeemed", flat=True)) == [0, 10]


def test_seals_join_no_two_entries(fair):
    assert len({fair.redeem(fair.voucher(), fair.pin).entry.seal for _ in range(3)}) == 3


@dataclass
class Sale:
    """What the ledger should know of one handover."""

    entry: Entry
    secret: str
    number: str
    price: int
    cost: Decimal
    is_undone: bool = False
    is_freed: bool = False


@pytest.mark.parametrize("seed", range(4))
def test_random_sales_double_taps_undos_and_new_prices_keep_the_books(study, fair, staff, seed):
    rng, sales, shown = random.Random(seed), [], Counter()
    numbers, scheme = ["ID-11", "ID-22", "ID-33", "ID-44"], rules.scheme_of(study)
    terms = {fair.pin: (10, Decimal("2.50")), fair.bag: (30, Decimal("2.50"))}

    def sell():
        secret, number, reward = rng.choice("abcdef"), rng.choice(numbers), rng.choice(list(terms))
        voucher = fair.voucher(secret, rng.randrange(0, 80, 10))
        shown[secret] = max(shown[secret], min(voucher.total, 50))
        with suppress(Declined):
            entry = fair.redeem(voucher, reward, number).entry
            sales.append(Sale(entry, secret, number, *terms[reward]))

    def change_terms():
        reward, price = rng.choice(list(terms)), rng.randrange(5, 35, 5)
        cost = rng.choice([None, Decimal(rng.randrange(900)) / 100])
        rules.set_reward(study=study, name=reward.name, price=price, cost=cost, by=None)
        terms[reward] = price, terms[reward][1] if cost is None else cost

    def tap_again_and_undo():
        sale = rng.choice(sales)
        number = rng.choice([sale.number, rng.choice(numbers)])
        undo(fair.redeem(fair.voucher(sale.secret, 0), number=number, nonce=sale.entry.pk), staff)
        sale.is_undone = True
        sale.is_freed |= number == sale.number

    def undo_with_an_id():
        sale, number = rng.choice(sales), rng.choice(numbers)
        with nullcontext() if number == sale.number else pytest.raises(Declined):
            undo_by_id(fair, staff, sale.entry, number.lower(), sale.secret)
            sale.is_undone = sale.is_freed = True

    steps = [sell, change_terms, tap_again_and_undo, undo_with_an_id]
    for _ in range(90):
        rng.choices(steps, [4, 1, 2, 3])[0]() if sales else sell()
        kept = [sale for sale in sales if not sale.is_undone]
        balances = dict(Wallet.objects.values_list("pk", "balance"))
        for secret, total in shown.items():
            spent = sum(sale.price for sale in kept if sale.secret == secret)
            assert 0 <= balances[fair.voucher(secret).key("row")] == total - spent
        totals = dict(Person.objects.values_list("pk", "redeemed"))
        for number in numbers:
            charged = sum(s.price for s in sales if s.number == number and not s.is_freed)
            assert totals.get(identity.person_key(scheme, fair.venue, number), 0) == charged <= 50
    assert books.books_of(study).spent == sum(sale.cost for sale in kept)
    assert set(Entry.objects.values_list("kind", flat=True)) == set(Entry.Kind)
    assert books._discrepancies(study, scheme) == []


@pytest.mark.parametrize(
    ("model", "change", "cause"),
    [
        (Wallet, {"balance": 0}, "balance differs"),
        (Person, {"redeemed": 0}, "people redeemed differs"),
        (Stock, {"handed": 0}, "Bag at Fish fair differs"),
        (Wallet, {}, "More coins were credited"),
    ],
)
def test_the_books_notice_a_figure_that_was_changed(study, fair, model, change, cause):
    fair.redeem(fair.voucher())
    model.objects.update(**change)
    assert cause in " ".join(books.books_of(study).discrepancies)
