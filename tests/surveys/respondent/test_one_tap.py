"""One tap an answer, in real Chromium at phone width."""

import pytest
from playwright.sync_api import expect

from surveys.models import Answer, Block, Survey
from tests.fixtures.site import assert_usable
from tests.fixtures.study import value_row
from tests.surveys.respondent.phone_steps import slots, thanked

NARROW = {"width": 360, "height": 640}
# Longer than a tap takes to move anyone on.
WAIT_MS = 900
COUNT_TAPS = "sessionStorage.taps ??= 0; onpointerdown = () => sessionStorage.taps++"
SMALL_TARGETS = """[...document.querySelectorAll("a, button, summary, label, textarea")]
  .filter((each) => each.checkVisibility() && each.getBoundingClientRect().height < 44)
  .map((each) => each.textContent)"""


def step(page):
    return page.locator(".step:visible")


def option(page, position, slot):
    return page.locator(f"[name=q{position}][value='{slot}']")


def assert_easy_to_tap(page):
    assert_usable(page)
    assert page.evaluate(SMALL_TARGETS) == []


@pytest.fixture
def ten_values(in_block, link, add_items):
    """The longest round in taps: every question can be followed by the comprehension question."""
    add_items(*(value_row(f"W{n}", f"Claim {n} is right.") for n in range(14)), approved=True)
    link.study.tallies.filter(kind="knowledge").update(is_live=False)
    Survey.objects.update(block_size=10)
    link.study.strata.exclude(name="age").delete()  # which would be asked once, after round 1
    return in_block


@pytest.fixture
def plain(in_block):
    Survey.objects.update(comprehension_share=0)
    return in_block


def test_a_round_of_ten_takes_at_most_twelve_taps_with_the_one_that_starts_the_next(ten_values):
    page = ten_values(check=assert_easy_to_tap)
    page.set_viewport_size(NARROW)
    page.add_init_script(COUNT_TAPS)
    page.reload()
    assert_easy_to_tap(page)
    for position in range(1, 11):
        expect(step(page).get_by_label("I don’t understand this")).to_be_in_viewport(ratio=1)
        option(page, position, 2).tap()
        if (clearly := page.locator(f"[name=c{position}][value=clearly]")).count():
            clearly.tap()
        expect(option(page, position, 2)).to_be_hidden()
    thanked(page)
    assert_easy_to_tap(page)
    assert slots() == [2] * 10
    assert Answer.objects.filter(comprehension="clearly").count() == 1
    page.get_by_role("button", name="Next round").tap()
    expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
    assert 10 < int(page.evaluate("sessionStorage.taps")) <= 12


def test_a_round_of_ten_takes_twelve_taps_without_javascript(ten_values):
    page = ten_values(java_script_enabled=False)
    for position in range(1, 11):
        option(page, position, "unclear" if position == 3 else 4).tap()
    page.get_by_role("button", name="Finish").tap()
    thanked(page)
    assert slots() == [4, 4, 0, *[4] * 7]
    assert Answer.objects.get(position=3).status == "cannot_answer"
    page.get_by_role("button", name="Next round").tap()
    expect(page.get_by_role("heading", name="Round 2")).to_be_visible()


def test_the_last_answer_can_be_changed(plain):
    page = plain()
    for position in range(1, 5):
        option(page, position, 1).tap()
    expect(page.get_by_text("That was the last one")).to_be_visible()
    page.get_by_role("button", name="Change an answer").tap()
    expect(option(page, 4, 1)).to_be_checked()
    page.wait_for_timeout(4500)
    assert not Block.objects.get().is_finished
    option(page, 4, 3).tap()
    page.get_by_role("button", name="Finish").tap()
    thanked(page)
    assert slots() == [1, 1, 1, 3]


def test_a_second_tap_never_answers_the_next_question(plain):
    page = plain()
    page.clock.install()
    for position, gap in ((1, 150), (2, 500), (3, 800)):
        target = option(page, position, 2)
        target.tap(trial=True)
        box = target.bounding_box()
        page.clock.pause_at(page.evaluate("Date.now() / 1000") + 2)
        for wait in (gap, 2000):
            page.touchscreen.tap(box["x"] + 60, box["y"] + 10)
            page.clock.run_for(wait)
        page.clock.resume()
        expect(step(page)).to_contain_text(f"{position + 1} of 4")
        expect(target).to_be_checked()
        expect(step(page).locator(":checked")).to_have_count(0)


def test_tapping_next_out_of_habit_passes_no_question(plain):
    page = plain()
    onward = page.get_by_role("button", name="Next")
    option(page, 1, 2).tap()
    expect(step(page)).to_contain_text("2 of 4")
    expect(onward).to_be_hidden()
    page.keyboard.press("Tab")
    expect(onward).to_be_visible()


def test_keys_a_screen_readers_click_and_the_setting_move_nobody_on(plain):
    page = plain()

    def assert_stays(slot):
        page.wait_for_timeout(WAIT_MS)
        expect(option(page, 1, slot)).to_be_visible()
        expect(option(page, 1, slot)).to_be_checked()

    option(page, 1, 1).press("ArrowDown")
    assert_stays(2)
    option(page, 1, 3).dispatch_event("pointerdown", {"width": 0, "height": 0})
    option(page, 1, 3).dispatch_event("click")
    assert_stays(3)
    page.get_by_label("Move on when I tap").uncheck()
    option(page, 1, 4).tap()
    assert_stays(4)
    page.get_by_role("button", name="Next").tap()
    expect(step(page)).to_be_focused()
    page.reload()
    expect(page.get_by_label("Move on when I tap")).not_to_be_checked()


def test_large_text_fits_and_reduced_motion_stills_everything(plain):
    page = plain(reduced_motion="reduce", color_scheme="dark")
    page.set_viewport_size(NARROW)
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    page.evaluate("addEventListener('animationstart', () => (self.hasMoved = true))")
    assert_easy_to_tap(page)
    for position in range(1, 5):
        option(page, position, 1).tap()
    expect(page.get_by_text("That was the last one")).to_be_visible()
    page.keyboard.press("Tab")  # which also stops the round from finishing by itself
    assert_easy_to_tap(page)
    assert not page.evaluate("self.hasMoved")
