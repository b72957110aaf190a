"""With no signal the survey goes on from the pages that the phone has kept, and loses nothing."""

import re

import pytest
from playwright.sync_api import expect

from surveys.assignment import spares
from surveys.models import Answer, Block, Respondent, Spare
from surveys.pace.models import Rush
from surveys.pace.simulated_time import let_pass
from tests.coins.conftest import fair  # noqa: F401
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import value_row
from tests.surveys.respondent.phone_steps import answer, join, packed, stored_on, thanked


@pytest.fixture(autouse=True)
def patience():
    """The pack may wait four seconds for the server, which is most of the usual five."""
    expect.set_options(timeout=20_000)
    yield
    expect.set_options(timeout=None)


@pytest.fixture
def start(live_server, link, new_page, add_items):
    """A phone on the first question of a round of two, with its pack of pages."""
    add_items(*(value_row(f"W{n}", f"Claim {n} holds.") for n in range(8)), approved=True)
    link.study.survey.block_size = 2
    link.study.survey.save()

    def start(**options):
        page = new_page(PHONE, **options)
        page.goto(live_server.url + link.get_absolute_url())
        join(page)
        packed(page)
        return page

    return start


def heading(page):
    return page.get_by_role("heading", level=1).last


def choose(page, position, slot, button="Next"):
    """Answer a question, and return its text with the label that was chosen."""
    step = page.locator(".step:visible")
    option = step.locator(f"label:has([name=q{position}][value='{slot}'])").inner_text()
    text = re.search(r"Statement \d is right|Claim \d holds|What is fact \d", step.inner_text())[0]
    answer(page, position, slot, button)
    return text, option.strip()


def given():
    answered = Answer.objects.filter(status="answered").select_related("revision")
    return sorted((a.revision.text[:-1], a.revision.options[a.value - 1]) for a in answered)


def test_five_rounds_with_no_signal_a_reload_and_a_closed_tab_arrive_once(
    start,
    fair,  # noqa: F811
    set_offline,
):
    page, said = start(), []
    address, context, each = page.url, page.context, 10
    set_offline(context, True)
    for number in range(1, 6):
        expect(heading(page)).to_have_text(f"Round {number}")
        said.append(choose(page, 1, number % 4 + 1))
        if number in (1, 3):
            page.reload()
        if number == 4:
            page.close()
            page = context.new_page()
            page.goto(address)
        said.append(choose(page, 2, 2, "Finish"))
        expect(page.get_by_text("safe on this device")).to_be_visible()
        if number == 2:
            assert_usable(page)
            page.close()
            page = context.new_page()
            page.goto(address)
        expect(page.locator("[data-unsent-rounds]")).to_contain_text(f"+{number * each}")
        if number < 5:
            page.get_by_role("button", name="Next round").tap()
    assert (given(), Block.objects.count()) == ([], 1)

    let_pass()
    set_offline(context, False)
    thanked(page)
    assert (given(), len(set(said))) == (sorted(said), 10)
    assert (Answer.objects.count(), Block.objects.filter(is_finished=True).count()) == (10, 5)
    expect(page.locator("#purse strong").first).to_have_text(str(5 * each))
    expect(page.locator("[data-unsent-rounds]")).to_be_hidden()
    assert (Rush.objects.count(), page.evaluate("localStorage.length")) == (0, 0)
    packed(page)
    assert Spare.objects.count() == spares.AHEAD


def test_a_signal_that_returns_in_a_spare_round_leaves_that_round_in_hand(start):
    page = start()
    page.route("**/save/", lambda route: route.abort())
    said = [choose(page, 1, 1), choose(page, 2, 2, "Finish")]
    page.get_by_role("button", name="Next round").tap()
    expect(heading(page)).to_have_text("Round 2")
    said.append(choose(page, 1, 3))
    page.unroute("**/save/")
    page.reload()
    expect(heading(page)).to_have_text("Round 2")
    said.append(choose(page, 2, 4, "Finish"))
    thanked(page)
    assert (given(), Block.objects.count()) == (sorted(said), 2)


def test_no_path_ends_on_the_browsers_error_page(start):
    page = start()
    address = page.url
    page.context.set_offline(True)
    for path in ("your-data/", "?ticket=SOMEONE-ELSES"):
        page.goto(address + path)
        expect(heading(page)).to_have_text("No signal")
    assert_usable(page)
    page.get_by_role("link", name="Back to the survey").tap()
    expect(heading(page)).to_have_text("Round 1")

    page.context.set_offline(False)
    page.goto(f"{address}recover/")
    page.get_by_role("textbox").fill("0000")
    with page.expect_navigation():
        page.get_by_role("button", name="Continue").tap()
    assert page.reload().request.method == "GET"

    page.goto(f"{address}recover/")
    page.get_by_role("textbox").fill("0000")
    page.context.set_offline(True)
    page.get_by_role("button", name="Continue").tap()
    expect(page.get_by_text("Waiting for a signal")).to_be_visible()
    page.evaluate("document.forms[0].submit()")  # as if the signal went just after it was found
    expect(page.get_by_text("may not have gone through")).to_be_visible()


@pytest.mark.parametrize("change", ["withdraw", "another's code"])
def test_a_pack_goes_when_its_owner_does(start, new_phone, change):
    page = start()
    address, token = page.url, page.locator("[name=block]").input_value()
    assert token in stored_on(page)
    if change == "withdraw":
        path, form = "withdraw/", {"confirm": "1"}
    else:
        other = new_phone()
        path, form = "recover/", {"code": other.get(f"{other.home}your-data/").context["code"]}
    page.goto(address + path)
    # The signal goes before any script of the next page has run.
    page.context.route("**/survey*.js", lambda route: route.abort())
    with page.expect_navigation():
        page.evaluate(
            """fields => {
                const form = document.querySelector("main form");
                for (const [name, value] of Object.entries(fields))
                    form.append(Object.assign(document.createElement("input"), { name, value }));
                form.submit();
            }""",
            form,
        )
    assert token not in stored_on(page)
    page.context.set_offline(True)
    page.goto(address)
    assert token not in page.content()


def test_spare_rounds_go_back_when_a_new_consent_is_due(start, study):
    page = start()
    study.consents.create(version=2, text="New terms.", asks_again=True)
    page.reload()
    packed(page)
    assert Spare.objects.count() == 0
    page.context.set_offline(True)
    said = [choose(page, 1, 1), choose(page, 2, 2, "Finish")]
    expect(page.get_by_text("next round needs a signal")).to_be_visible()
    expect(page.get_by_role("button", name="Next round")).to_be_hidden()
    page.context.set_offline(False)
    expect(page.get_by_role("button", name="I agree")).to_be_visible()
    assert given() == sorted(said)


def test_without_a_service_worker_it_says_so_and_waits(live_server, link, new_page, in_block):
    page = new_page(PHONE)
    page.add_init_script("delete Navigator.prototype.serviceWorker")
    in_block(page).context.set_offline(True)
    answer(page, 1, 2)
    expect(page.get_by_text("cannot open again without a signal")).to_be_visible()
    assert (Spare.objects.count(), Respondent.objects.count()) == (0, 1)
