"""What can someone read who picks up a phone, or a shared device that was cleared?"""

import json
import re

from playwright.sync_api import expect

from surveys import keys
from surveys.models import Block
from tests.coins.conftest import fair  # noqa: F401
from tests.surveys.respondent.conftest import in_block, set_offline  # noqa: F401
from tests.surveys.respondent.phone_steps import (
    answer,
    finish,
    packed,
    pass_steps,
    slots,
    stored_on,
    thanked,
)

# ruff: noqa: F811


def secret_on(page):
    (cookie,) = [
        c for c in page.context.cookies() if re.fullmatch(r"civiq_\d+(_shared)?", c["name"])
    ]
    return cookie["value"].split(".")[0]


def test_a_phone_keeps_no_sent_answer_no_demographics_and_its_secret_only_in_a_cookie(
    in_block, fair
):
    page = in_block()
    packed(page)
    finish(page, 2, 3, 4, 1)
    thanked(page)
    page.get_by_role("button", name="Next round").tap()
    page.locator(".stepped").get_by_label("Fishing").wait_for()
    pass_steps(page, "Fishing")
    page.get_by_role("heading", name="Round 2").wait_for()
    packed(page)
    stored, secret = stored_on(page), secret_on(page)
    assert page.locator("[name=block]").input_value() in stored
    for trace in (secret, keys.spaced(secret), "Under 40", "Fishing", '"answers"'):
        assert trace not in stored
    assert not re.search(r"<input type=\W+radio[^>]* checked", stored)
    assert secret not in page.evaluate("document.cookie")


def test_a_cleared_device_keeps_nothing_readable_and_its_answers_still_arrive(
    link, in_block, fair, set_offline
):
    link.wave.links.update(is_shared=True)
    page = in_block()
    packed(page)
    address, context, secret = page.url, page.context, secret_on(page)
    set_offline(context, True)
    finish(page, 2, 3, 4, 1)
    page.get_by_role("button", name="Next round").tap()
    page.get_by_role("heading", name="Round 2").wait_for()
    answer(page, 1, 2)
    traces = [secret, keys.spaced(secret), str(Block.objects.get().pk), "Statement", '"q"', "q1="]
    assert [trace in stored_on(page) for trace in traces[:5]] == [False, False, True, True, True]

    page.get_by_role("link", name="clear this device").tap()
    expect(page.locator("p.code")).to_have_text(keys.spaced(secret))
    page.get_by_role("button", name="clear this device").tap()
    page.wait_for_function("() => Object.values(localStorage).every(v => v.includes('sealed'))")
    entries = [json.loads(each) for each in page.evaluate("Object.values(localStorage)")]
    assert {name for entry in entries for name in entry} <= {
        *("url", "owner", "rank", "isShared", "answers", "sealed", "finish")
    }
    assert len({len(entry["sealed"]) for entry in entries}) == 1
    page.close()
    page = context.new_page()
    page.goto(address)
    expect(page.get_by_role("heading")).to_have_text("No signal")
    everything = stored_on(page) + repr(context.cookies())
    assert [trace for trace in traces if trace in everything] == []

    set_offline(context, False)
    page.reload()
    page.wait_for_function("() => !localStorage.length")
    assert sorted(slots()) == [0, 0, 0, 1, 2, 2, 3, 4]
    assert list(Block.objects.order_by("number").values_list("is_finished", flat=True)) == [1, 0]


def test_a_shared_device_whose_tab_was_closed_shows_the_next_person_nothing(
    link, in_block, set_offline
):
    link.wave.links.update(is_shared=True)
    page = in_block()
    packed(page)
    address, context = page.url, page.context
    set_offline(context, True)
    answer(page, 1, 2)
    page.close()
    context.clear_cookies()  # as they lapse after twenty minutes
    page = context.new_page()
    page.goto(address)
    expect(page.get_by_role("heading", level=1)).to_have_text("This screen was cleared")
    page.wait_for_function("() => Object.values(localStorage).every(v => v.includes('sealed'))")
    assert not re.search(r'Statement|"q"', page.content() + stored_on(page))
    set_offline(context, False)
    page.wait_for_function("() => !localStorage.length")
    assert slots() == [2, 0, 0, 0]
