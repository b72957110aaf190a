"""From the survey to the desk."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from playwright.sync_api import expect

from coins import books, rules
from coins.models import Person, Scheme, Wallet
from coins.vouchers import check_digit
from studies import ratelimit
from studies.accounts import staff as staffing
from surveys.pace.simulated_time import let_pass
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import JOIN, Phone
from tests.surveys.respondent.phone_steps import join


def voucher_of(phone):
    return phone.get(JOIN).context["wallet"].earned.voucher


@pytest.fixture
def at_desk(fair, staff):
    volunteer = Client()
    volunteer.force_login(staff.field)

    def post(step, **fields):
        url = f"/studies/harbour/desk/{fair.venue.pk}/{step}/"
        return volunteer.post(url, {"nonce": 1, **fields})

    return post


def test_skips_flags_and_withdrawal_leave_the_coins_untouched(
    study, link, fair, new_phone, at_desk
):
    phone = new_phone()
    phone.finish()
    phone.another_block()
    phone.finish(q1="skip", m1=1)
    link.wave.links.update(exclusion="Careless")
    earned = voucher_of(phone)
    phone.post(f"{JOIN}withdraw/", {"confirm": 1})
    assert (voucher_of(phone), earned.total, books.books_of(study).earned) == (earned, 20, 20)
    assert "<strong>20</strong> coins to spend" in at_desk("wallet", code=earned.code).text


def test_at_the_cap_people_may_go_on_and_are_told_it_earns_nothing(study, fair, new_phone):
    Scheme.objects.update(cap=10)
    phone = new_phone()
    phone.finish()
    assert "with no more coins" in phone.get(JOIN).text
    phone.another_block()
    phone.finish()
    assert voucher_of(phone).total == 10


def test_a_wallet_code_opens_no_answers(fair, new_phone):
    phone, other = new_phone(), Phone()
    phone.finish(q1=4)
    assert other.post(f"{JOIN}recover/", {"code": voucher_of(phone).code}).status_code == 404
    assert "Let’s start" in other.get(JOIN).text


def test_guessing_at_the_desk_is_slowed_but_slips_are_not(fair, at_desk, monkeypatch):
    now = [1e9]
    monkeypatch.setattr(ratelimit, "monotonic", lambda: now[0])
    monkeypatch.setattr(ratelimit, "_whole_at", [0.0] * ratelimit.BUCKETS)
    monkeypatch.setattr(ratelimit, "BURST", 3)
    assert all("A digit is wrong" in at_desk("wallet", code="0" * 23 + "1").text for _ in range(6))
    guesses = [f"{n:023}{check_digit(f'{n:023}')}" for n in range(6)]
    assert "Too many" in [at_desk("wallet", code=guess).text for guess in guesses][-1]
    now[0] += 1
    assert at_desk("wallet", code=fair.voucher().code).status_code == 200


def test_an_undo_without_its_receipt_frees_nobodys_limit(study, fair, at_desk):
    entry = fair.redeem(fair.voucher()).entry
    undo = {"code": fair.voucher().code, "nonce": entry.pk, "reason": "Reward returned"}
    assert "Undone" in at_desk("undo", receipt=f"{Person.objects.get().pk}:x", **undo).text
    assert (Wallet.objects.get().balance, Person.objects.get().redeemed) == (50, 30)
    assert books._discrepancies(study, Scheme.objects.get()) == []


def test_a_double_tap_on_redeem_and_then_undo_frees_the_limit(fair, at_desk):
    form = {"code": fair.voucher().code, "reward": fair.bag.pk, "checked": "photo"}
    _, second = (at_desk("redeem", number="D123-456", **form) for _ in range(2))
    at_desk("undo", reason="Wrong reward", receipt=second.context["receipt"], **form)
    assert (Wallet.objects.get().balance, Person.objects.get().redeemed) == (50, 0)


def test_the_id_frees_a_limit_after_an_undo_without_it_and_only_once(study, fair, at_desk):
    fair.redeem(fair.voucher(), fair.pin)
    fair.redeem(fair.voucher("two"), number="ID-222")
    entry = fair.redeem(fair.voucher()).entry
    undo = {"code": fair.voucher().code, "nonce": entry.pk, "reason": "Reward returned"}
    assert "Free 30 coins of their limit" in at_desk("undo", **undo).text
    assert "Not the same ID" in at_desk("undo", number="ID-222", **undo).text
    for _ in range(2):
        assert "no longer count" in at_desk("undo", number="d123456", **undo).text
        assert sorted(Person.objects.values_list("redeemed", flat=True)) == [10, 30]
    assert books._discrepancies(study, Scheme.objects.get()) == []


def test_reloading_the_door_does_not_wave_a_second_person_in(fair, at_desk):
    pages = [at_desk("admit", code=fair.voucher().code).text for _ in range(2)]
    assert ["Let them in" in page for page in pages] == [True, False]


def test_the_books_export_names_no_wallet(client, fair, staff):
    fair.redeem(fair.voucher())
    client.force_login(staff.governance)
    assert (
        "Fish fair,,money spent,2.5"
        in client.get("/studies/harbour/coins/books.csv").getvalue().decode()
    )
    ledger = client.get("/studies/harbour/coins/ledger.csv").getvalue().decode()
    assert "Fish fair,redemption,-30,Bag" in ledger
    assert not re.search(r"\d{9}", ledger)


def test_the_lead_is_warned_of_someone_with_both_the_desk_and_the_rows(client, study, staff):
    client.force_login(staff.lead)
    assert "can both check IDs" not in client.get("/studies/harbour/staff/").text
    staffing.add(study=study, username="field", roles=["researcher"], by=None)
    assert "field can both check IDs" in client.get("/studies/harbour/staff/").text


def test_from_the_posters_link_to_a_redeemed_reward(
    live_server, link, fair, staff, new_page, open_as, client
):
    link.wave.links.update(event=fair.venue.event)
    client.force_login(staff.field)
    poster = client.get(reverse("link-poster", args=["harbour", link.pk])).text
    phone = new_page(PHONE, java_script_enabled=False)
    phone.goto(live_server.url + re.search(r"/join/[\w-]+/", poster)[0])
    join(phone)
    phone.get_by_role("button", name="Finish").tap()
    expect(phone.get_by_role("heading", name="Round 1 done!")).to_be_visible()
    let_pass()
    phone.get_by_role("link", name="Open my wallet").tap()
    expect(phone.locator(".code")).to_have_count(1)  # a volunteer never sees the recovery code
    code = "".join(phone.locator(".voucher .code").inner_text().split())

    volunteer = open_as(staff.field, "/studies/harbour/desk/", PHONE)
    scanned = f"{live_server.url}/studies/harbour/desk/#{code}"
    volunteer.get_by_role("button", name="Door").tap()
    for verdict in ("Let them in", "Pass already used"):
        expect(volunteer.get_by_label("Wallet code")).to_be_visible()
        volunteer.goto(scanned)
        expect(volunteer.locator(".verdict")).to_contain_text(verdict)
    assert_usable(volunteer)
    volunteer.get_by_role("link", name="Change").last.tap()
    volunteer.get_by_role("button", name="Rewards desk").tap()
    volunteer.get_by_label("Wallet code").fill(code)
    volunteer.get_by_role("button", name="Look up").tap()
    for is_mistake in (True, False):
        volunteer.get_by_label("Pin").tap()
        volunteer.get_by_label("I checked a photo ID").tap()
        volunteer.get_by_label("ID number").fill("D123-456")
        assert_usable(volunteer)
        volunteer.get_by_role("button", name="Redeem").tap()
        expect(volunteer.locator(".verdict")).to_contain_text("Hand over: Pin")
        if is_mistake:
            volunteer.get_by_text("Undo this").tap()
            volunteer.get_by_label("Why?").select_option("Wrong reward")
            volunteer.get_by_role("button", name="Undo").tap()
    kept = books.books_of(link.study)
    assert (kept.earned, kept.credited, kept.redeemed, kept.discrepancies) == (10, 10, 10, [])


def test_todays_event_comes_first_among_the_posts(study, fair, staff, client):
    for name, days in (("Last week", -7), ("Market", 0)):
        event = study.events.create(name=name, held_on=study.today() + timedelta(days=days))
        rules.open_venue(study=study, event=event, by=None)
    client.force_login(staff.field)
    page = client.get("/studies/harbour/desk/").text
    posts = re.findall(r'<h2>([\w ]+?)(?: <span class="badge[^>]*>(\w+)</span>)?</h2>', page)
    assert posts == [("Market", "Today"), ("Last week", "Past"), ("Fish fair", "")]


def test_the_desk_offers_only_links_by_which_a_passer_by_can_join(link, fair, staff, client):
    kinds = {"poster": {}, "tablet": {"is_shared": True}, "paused": {"is_paused": True}}
    for slug, terms in (kinds | {"coded": {"needs_ticket": True}}).items():
        link.wave.links.create(slug=slug, event=fair.venue.event, **terms)
    client.force_login(staff.field)
    page = client.post(reverse("desk-post", args=["harbour", fair.venue.pk]), follow=True).text
    assert re.findall(r'/links/\d+/">(\w+)</a>', page) == ["poster"]
