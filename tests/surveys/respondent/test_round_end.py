"""The end of a round, and the wallet."""

import io
import re
from dataclasses import replace
from datetime import timedelta

import pytest
import zxingcpp
from django.utils import timezone
from PIL import Image
from playwright.sync_api import expect

from coins import ledger
from coins.models import Scheme, Wallet
from surveys.models import Survey
from surveys.pace.models import CoinWait
from surveys.pace.simulated_time import let_pass
from surveys.respondent import wallet
from tests.coins.conftest import fair  # noqa: F401
from tests.fixtures.instruments import prompt_row
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import JOIN, Phone
from tests.surveys.respondent.phone_steps import answer

WALLET = f"{JOIN}wallet/"


@pytest.fixture(autouse=True)
def short_rounds(link, fair):  # noqa: F811
    Survey.objects.update(block_size=2)


def after_rounds(new_phone, count):
    phone = new_phone()
    phone.finish()
    for _ in range(count - 1):
        phone.another_block()
        phone.finish()
    return phone


def earned_by(phone):
    return phone.get(WALLET).context["wallet"].earned


@pytest.fixture
def in_browser(live_server, new_page):
    """Open a page in a real browser, as the person who has this phone."""

    def open_page(phone, path, **options):
        page = new_page(PHONE, **options)
        page.context.add_cookies(
            [
                {"name": name, "value": each.value, "url": live_server.url}
                for name, each in phone.cookies.items()
            ]
        )
        page.goto(live_server.url + path)
        return page

    return open_page


def test_a_rounds_end_gives_the_gain_and_the_way_to_the_next_reward(new_phone, monkeypatch):
    monkeypatch.delattr(wallet, "qr_code")
    page = after_rounds(new_phone, 1).get(JOIN).text
    for words in ("Round 1 done!", "+10 coins", "Enough for: Pin", "Next: Bag", "2 rounds to go"):
        assert words in page


def test_no_coin_lands_for_someone_who_comes_back_to_a_closed_link(new_phone, link):
    phone = after_rounds(new_phone, 1)
    link.wave.links.update(is_paused=True)
    page = phone.get(JOIN)
    assert ("+10 coins" in page.text, page.context["wallet"].earned.balance) == (False, 10)


def test_the_last_coins_before_the_cap_are_counted_as_they_are(new_phone):
    Scheme.objects.update(cap=15)
    phone = after_rounds(new_phone, 2)
    assert "+5 coins" in phone.get(JOIN).text
    phone.another_block()
    phone.finish()
    page = phone.get(JOIN)
    assert (page.context["gain"], "Round 3 done!" in page.text) == (0, True)


def test_spent_coins_leave_the_wallet_and_an_undo_brings_them_back(new_phone, fair, staff):  # noqa: F811
    phone = after_rounds(new_phone, 3)
    assert phone.get(WALLET).text.count("You have enough for this") == 2
    handover = fair.redeem(earned_by(phone).voucher)
    page = phone.get(WALLET).text
    assert "You have enough" not in page
    # Twenty coins are left to earn under the cap, which pay for a pin and never for a bag.
    for words in ("You earned 30 and spent 30", "1 round to go", "More than the coins you have"):
        assert words in page
    assert earned_by(phone).balance == Wallet.objects.get().balance == 0
    ledger.reverse(entry=handover.entry, person_key=None, reason="Wrong reward", by=staff.field)
    assert earned_by(phone).balance == Wallet.objects.get().balance == 30


def test_the_count_in_a_round_is_what_is_left_and_its_ring_fills(new_phone, fair, in_browser):  # noqa: F811
    phone = after_rounds(new_phone, 2)
    fair.redeem(earned_by(phone).voucher, fair.pin)
    phone.another_block()
    page = in_browser(phone, JOIN)
    expect(page.locator(".count strong")).to_have_text("10")
    expect(page.locator(".ring")).to_have_css("--filled", "0%")
    answer(page, 1, 1)
    expect(page.locator(".ring")).not_to_have_css("--filled", "0%")


def test_an_offer_shows_its_time_and_coins_and_one_tap_opens_it(new_phone, add_items, in_browser):
    add_items(prompt_row("P1"), approved=True)
    page = in_browser(after_rounds(new_phone, 1), JOIN)
    offer = page.locator(".offers button")
    expect(offer).to_contain_text(re.compile(r"About 3 min.*\+10"))
    offer.tap()
    expect(page.locator("textarea")).to_be_visible()


def test_coins_that_a_desk_credited_outlive_the_loss_of_their_rounds(new_phone, fair):  # noqa: F811
    phone = after_rounds(new_phone, 1)
    fair.redeem(replace(earned_by(phone).voucher, total=40))
    assert earned_by(phone).balance == Wallet.objects.get().balance == 10


def test_there_is_no_pass_before_a_round_and_no_wallet_for_a_stranger(new_phone):
    assert 'class="voucher"' not in new_phone().get(WALLET).text
    assert Phone().get(WALLET).url == JOIN


def test_the_wallet_opens_after_a_withdrawal(new_phone):
    phone = after_rounds(new_phone, 1)
    before = earned_by(phone).voucher
    phone.post(f"{JOIN}withdraw/", {"confirm": 1})
    assert earned_by(phone).voucher == before
    assert "rounds to go" not in phone.get(WALLET).text + phone.get(JOIN).text


def test_coins_that_wait_are_shown_but_not_signed_and_then_arrive(new_phone, in_browser):
    phone = after_rounds(new_phone, 1)
    phone.another_block()
    phone.seconds = 0
    phone.finish()
    earned = earned_by(phone)
    assert (earned.voucher.total, earned.balance, earned.waiting) == (10, 10, 10)
    CoinWait.objects.update(ends_at=timezone.now() + timedelta(seconds=50))
    page = in_browser(phone, JOIN)
    page.clock.install()
    page.reload()
    expect(page.locator("#purse .waiting")).to_have_text("+10 on the way, in a moment")
    let_pass()
    page.clock.fast_forward(51_000)
    expect(page.locator(".balance")).to_have_text("20 coins to spend")
    expect(page.locator("#purse .waiting")).to_have_count(0)


@pytest.mark.parametrize("colours", ["light", "dark"])
def test_a_real_decoder_reads_the_wallet_from_a_screenshot_and_the_desk_opens_it(
    new_phone, in_browser, open_as, staff, colours
):
    page = in_browser(
        after_rounds(new_phone, 2), JOIN, color_scheme=colours, reduced_motion="reduce"
    )
    expect(page.get_by_role("button", name="Next round")).to_be_in_viewport()
    assert page.evaluate("document.getAnimations().length") == 0
    assert_usable(page)
    page.get_by_role("link", name="Open my wallet").tap()
    expect(page.locator(".voucher")).to_be_visible()
    assert_usable(page)
    # Many scanners cannot read white on black, so this one may not either.
    (found,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(page.screenshot())), try_invert=False)

    volunteer = open_as(staff.field, "/studies/harbour/desk/", PHONE)
    volunteer.get_by_role("button", name="Rewards desk").tap()
    expect(volunteer.get_by_label("Wallet code")).to_be_visible()
    volunteer.goto(found.text)
    expect(volunteer.locator(".balance")).to_have_text("20 coins to spend")
