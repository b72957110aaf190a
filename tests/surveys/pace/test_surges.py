"""What staff see of a surge on a link, and that no one person moves it."""

from datetime import timedelta

import pytest

from surveys import keys
from surveys.models import Block, Link, Respondent
from surveys.pace import surges
from surveys.pace.models import Rush
from surveys.setup import links
from tests.fixtures.site import PHONE, assert_usable
from tests.surveys.dashboard.test_dashboard import HOME, PAGE, look  # noqa: F401


def join(link, count, *, days_ago=0, rushed=False, **more):
    study = link.study
    more |= {"consent": study.consents.get(), "joined_on": study.today() - timedelta(days_ago)}
    for _ in range(count):
        person = link.respondents.create(pk=keys.random_key(), study=study, **more)
        if rushed:
            Rush.objects.create(
                block=Block.objects.create(respondent=person, wave=link.wave, number=1)
            )
    surges.recount(study)
    return [(each.joined, each.rushed) for each in surges.of(study) if each.is_news]


def test_a_crowd_is_a_surge_only_against_the_links_own_past(link):
    assert join(link, 20, days_ago=9) == []
    assert join(link, 40, days_ago=1) == []
    assert join(link, 120) == [(120, 0)]


@pytest.mark.parametrize("why", ["event", "codes"])
def test_an_expected_crowd_is_a_surge_only_if_it_rushes(link, why):
    event = link.study.events.create(name="Fair", held_on=link.study.today())
    Link.objects.update(**{"event": event} if why == "event" else {"needs_ticket": True})
    assert join(link, 40) == []
    assert join(link, 10, rushed=True) == [(50, 10)]


def test_simulated_people_are_no_surge(link):
    assert join(link, 40, simulated=True) == []


def test_nothing_moves_for_fewer_than_ten_people(link):
    assert join(link, 34) == [(30, 0)]
    for _ in range(9):
        assert join(link, 1, rushed=True) == [(30, 0)]
    assert join(link, 1, rushed=True) == [(40, 10)]
    Respondent.objects.filter(blocks__rush__isnull=False).first().delete()
    assert join(link, 0) == [(40, 10)]


def test_both_pages_tell_of_it_until_it_is_dealt_with(link, look):  # noqa: F811
    join(link, 40, rushed=True)
    assert "Look at a surge of people on a link" in look(path=HOME).text
    assert "about 40 of them answered faster than anyone could read" in look().text
    assert "Pause the link" in look().text
    links.set_excluded(link=link, is_excluded=True, reason="Scripts", by=None)
    for path in (HOME, PAGE):
        assert "answered faster" not in look(path=path).text


def test_an_old_surge_stays_only_in_the_table_of_links(link, look):  # noqa: F811
    assert join(link, 40, days_ago=4) == []
    assert "Surge on" in look().text


def test_the_home_page_leads_to_what_to_do(transactional_db, link, staff, open_as):
    join(link, 40, rushed=True)
    page = open_as(staff.lead, HOME, PHONE)
    assert_usable(page)
    page.get_by_role("link", name="Start: Look at a surge").click()
    assert_usable(page)
    page.locator("#surges").get_by_role("link", name=str(link)).click()
    page.get_by_role("button", name="Pause this link").click()
    page.get_by_role("button", name="Resume this link").wait_for()
