"""What rewards cost, and the currency in which that is shown."""

from datetime import timedelta
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F

from coins import books, ledger, money, rules
from coins.models import Entry, Scheme

RULES = "/studies/harbour/coins/rules/"


def test_a_new_price_keeps_the_cost_and_a_new_cost_keeps_the_past(client, study, fair, staff):
    fair.redeem(fair.voucher())
    client.force_login(staff.lead)
    forms = dict(client.get(RULES).context["rewards"])
    assert forms[fair.bag]["cost"].value() == Decimal("2.50")
    for name, cost, kept in (("bag", "", "2.50"), ("Bag", "4", "4"), ("Bag", "0", "0")):
        client.post(RULES, {"name": name, "price": 20, "cost": cost})
        fair.bag.refresh_from_db()
        (account,) = books.books_of(study).accounts
        assert (fair.bag.price, fair.bag.cost) == (20, Decimal(kept))
        assert (account.spent, account.stocked) == (2.5, Decimal("52.5") + 4 * Decimal(kept))


def test_money_has_the_studys_currency_on_every_page(client, study, fair, staff):
    fair.redeem(fair.voucher())
    rules.equip(venue=fair.venue, supplied={}, budget=Decimal(1200), by=None)
    client.force_login(staff.lead)
    client.post(RULES, {"per_block": 10, "cap": 50, "scope": "study", "currency": "EUR"})
    shown = {
        RULES: "costs €2.50",
        f"{RULES}venues/{fair.venue.pk}/": "Budget, in EUR",
        "/studies/harbour/coins/": "€2.50 of a budget of €1,200.00",
        "/studies/harbour/coins/books.csv": "money spent,2.5,false,EUR",
        "/studies/harbour/coins/ledger.csv": "field,2.5,false,EUR",
    }
    for address, amount in shown.items():
        assert amount in client.get(address).getvalue().decode()


@pytest.mark.parametrize(
    ("zone", "amount"),
    [
        ("America/Chicago", "$1,200.00"),
        ("Asia/Seoul", "₩1,200"),
        ("Asia/Kolkata", "₹1,200.00"),
        ("UTC", "$1,200.00"),
    ],
)
def test_a_study_starts_with_the_currency_of_its_time_zone(study, zone, amount):
    study.time_zone = zone
    study.save()
    before = rules.scheme_of(study).currency
    rules.open_venue(study=study, event=None, by=None)
    assert Scheme.objects.get().currency == before
    assert money.written(Decimal("1200.00"), before) == amount


def test_the_upgrade_gives_each_entry_the_cost_of_its_own_day(study, fair, staff):
    handover = fair.redeem(fair.voucher("one"), number="ID-111")
    rules.set_reward(study=study, name="Bag", price=20, cost=Decimal(0), by=None)
    ledger.reverse(entry=handover.entry, person_key=None, reason="Wrong reward", by=staff.field)
    fair.redeem(fair.voucher("two"), number="ID-222")
    rules.set_reward(study=study, name="Bag", price=25, cost=Decimal(7), by=None)
    later = fair.redeem(fair.voucher("three"), number="ID-333").entry
    Entry.objects.filter(pk=later.pk).update(made_on=F("made_on") + timedelta(days=3))
    rules.set_reward(study=study, name="Pin", price=10, cost=Decimal(1), by=None)
    Entry.objects.update(cost=0)
    Scheme.objects.update(currency="")

    import_module("coins.migrations.0003_past_costs").fill(apps, None)

    costs = dict(Entry.objects.exclude(reward=None).values_list("coins", "cost"))
    assert costs == {-30: 2.5, 30: -2.5, -20: 0, -25: 7}
    assert Scheme.objects.get().currency == "USD"
