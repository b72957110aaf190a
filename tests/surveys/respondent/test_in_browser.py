"""The survey in real Chromium, at phone width."""

import pytest
from playwright.sync_api import expect

from surveys.models import Answer, Block, Survey
from tests.fixtures.site import assert_usable
from tests.surveys.respondent.phone_steps import answer, finish, slots, thanked


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_block_with_javascript_and_axe_on_every_page(in_block, scheme):
    Survey.objects.update(comprehension_share=1)
    page = in_block(check=assert_usable, color_scheme=scheme)
    expect(page.locator(".step:visible")).to_have_count(1)
    page.locator("[name=q1][value='1']").tap()
    expect(page.locator(".step:visible").get_by_label("cannot answer")).to_be_in_viewport()
    assert_usable(page)
    page.locator("[name=q1][value='4']").tap()
    page.locator(".step:visible").get_by_label("Roughly").tap()
    expect(page.locator(".step:visible")).to_contain_text("2 of 4")
    expect(page.locator("#state")).to_have_text("Saved")
    assert slots() == [4, 0, 0, 0]
    page.get_by_role("button", name="Back").tap()
    page.locator("[name=q1][value='5']").tap()
    finish(page, 2, "skip", 1, start=2)
    thanked(page)
    assert_usable(page)
    assert slots() == [5, 2, 0, 1]
    first = Answer.objects.get(position=1)
    assert (first.comprehension, first.milliseconds > 0) == ("roughly", True)
    assert page.evaluate("localStorage.length") == 0
    with page.expect_navigation():
        page.get_by_role("link", name="Withdraw").tap()
    assert_usable(page)


def test_a_block_without_javascript(in_block):
    page = in_block(java_script_enabled=False)
    for position, slot in ((1, 3), (2, 1), (4, 2)):
        page.locator(f"[name=q{position}][value='{slot}']").tap()
    page.get_by_role("button", name="Finish").tap()
    thanked(page)
    assert slots() == [3, 1, 0, 2]


def test_a_block_by_keyboard(in_block):
    page = in_block()
    page.locator(".step:visible").focus()
    for position in range(1, 5):
        page.wait_for_selector("form:not(.settling)")
        for key in ("Tab", "Space", *["ArrowDown"] * (position - 1), "Enter"):
            page.keyboard.press(key)
    page.wait_for_selector("form:not(.settling)")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    thanked(page)
    assert slots() == [1, 2, 3, 4]


def test_a_cut_network_loses_nothing(in_block):
    page = in_block()
    answer(page, 1, 2)
    expect(page.locator("#state")).to_have_text("Saved")
    page.context.set_offline(True)
    answer(page, 2, 3)
    expect(page.get_by_text("No signal")).to_be_visible()
    assert_usable(page)
    finish(page, 4, 1, start=3)
    expect(page.get_by_text("Waiting for a signal")).to_be_visible()
    assert slots() == [2, 0, 0, 0]
    page.context.set_offline(False)
    thanked(page)
    assert slots() == [2, 3, 4, 1]


@pytest.mark.parametrize("status", [200, 204, 502])
def test_the_queue_outlives_a_hotspots_page_and_a_reload(in_block, status):
    page = in_block()
    page.route("**/save/", lambda route: route.fulfill(status=status, body="Sign in to Wi-Fi"))
    finish(page, 2, 3)
    page.reload()
    expect(page.get_by_text("No signal")).to_be_visible()
    assert slots() == [0, 0, 0, 0]
    page.unroute("**/save/")
    finish(page, 4, 1, start=3)
    thanked(page)
    assert slots() == [2, 3, 4, 1]


def test_a_double_tap_a_reload_the_back_button_and_two_tabs_store_one_answer_each(in_block):
    Survey.objects.update(comprehension_share=0)  # It would hold the first step back.
    page = in_block()
    other = page.context.new_page()
    other.goto(page.url)
    page.locator("[name=q1][value='2']").tap()
    page.evaluate("[0, 1].forEach(() => document.querySelector('#next').click())")
    expect(page.locator(".step:visible")).to_contain_text("2 of 4")
    page.reload()
    answer(page, 2, 3)
    page.go_back()
    expect(page.locator(".step:visible")).to_contain_text("3 of 4")
    answer(other, 1, 5)
    finish(page, 4, 1, start=3)
    thanked(page)
    thanked(other)
    assert (slots(), Block.objects.count()) == ([5, 3, 4, 1], 1)
