"""The room's count, and the screen that shows it."""

import pytest
from django.core.cache import cache
from playwright.sync_api import expect

from coins import rules
from surveys.models import Survey
from surveys.room.progress import progress_at
from tests.coins.conftest import fair  # noqa: F401
from tests.fixtures.site import assert_usable
from tests.fixtures.study import JOIN

SCREEN = f"{JOIN}screen/"


@pytest.fixture
def count(link, fair):  # noqa: F811
    """Hold an event with a goal of 20, and read its count afresh."""
    Survey.objects.update(block_size=2)
    link.wave.links.update(event=fair.venue.event)
    rules.equip(venue=fair.venue, supplied={}, goal=20, by=None)
    cache.clear()

    def read():
        cache.clear()
        return progress_at(fair.venue.event_id).blocks

    yield read
    cache.clear()


def test_the_count_moves_only_when_ten_people_have_finished_a_round(new_phone, count):
    *others, last = (new_phone() for _ in range(10))
    for phone in others:
        phone.finish()
        for _ in range(2):
            phone.another_block()
            phone.finish()
    assert count() == 0
    last.finish()
    assert count() == 20
    for _ in range(2):
        last.another_block()
        last.finish()
        assert count() == 20
    last.post(f"{JOIN}withdraw/", {"confirm": 1})
    assert count() == 20
    assert "We reached our goal of 20" in others[0].get(JOIN).text


def test_only_an_event_has_a_screen(client, link):
    assert client.get(SCREEN).status_code == 404


@pytest.mark.parametrize("change", [{"is_paused": True}, {"is_shared": True}])
def test_the_screen_invites_nobody_to_a_link_that_is_not_for_their_phone(
    client, link, count, change
):
    assert "Scan to take part" in client.get(SCREEN).text
    link.wave.links.update(**change)
    page = client.get(SCREEN)
    assert ("Scan to take part" in page.text, dict(page.cookies)) == (False, {})


def test_the_screen_keeps_up_by_itself_and_outlasts_a_lost_signal(
    live_server, new_page, new_phone, count
):
    page = new_page()
    page.clock.install()
    page.goto(live_server.url + SCREEN)
    expect(page.get_by_text("just getting started")).to_be_visible()
    page.context.set_offline(True)
    with page.expect_event("requestfailed"):
        page.clock.fast_forward(21_000)
    page.context.set_offline(False)
    for _ in range(10):
        new_phone().finish()
    assert count() == 10
    page.clock.fast_forward(21_000)
    expect(page.locator(".figure")).to_have_text("10 rounds finished together")
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert_usable(page)
