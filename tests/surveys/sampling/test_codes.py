import re

import pytest

from studies.accounts import staff as staffing
from studies.models import Role
from surveys.models import Link, Respondent, Ticket, Wave
from tests.fixtures.study import Phone, new_study
from tests.surveys.sampling.conftest import SURVEY, fields_of
from tests.surveys.sampling.test_draws import everything_stored


@pytest.fixture
def url(client, link, staff):
    client.force_login(staff.field)
    return f"{SURVEY}waves/links/{link.pk}/codes/"


def order(client, url, **changes):
    return fields_of(client.get(url)) | {"size": 3, "layout": "table", "require": "on"} | changes


def codes_on(page):
    return re.findall(r'class="code nowrap">([\w-]{14})<', page.text)


def test_each_code_admits_one_person_and_is_not_stored(client, url):
    codes = codes_on(client.post(url, order(client, url)))
    assert len(set(codes)) == 3
    for code in ("", codes[0].lower(), codes[0]):
        Phone().join(code)
    assert [person.probability for person in Respondent.objects.all()] == [None]
    assert client.get(url).context["unspent"] == 2
    stored = everything_stored().replace("-", "")
    assert not any(code.lower().replace("-", "") in stored for code in codes)


def test_each_slip_has_a_qr_code_of_its_own_address(client, url, settings):
    settings.CIVIQ_URL = "https://survey.example"
    page = client.post(url, order(client, url, layout="slips"))
    addresses = [f"https://survey.example/join/harbour/?ticket={code}" for code in codes_on(page)]
    assert re.findall(r'<svg role="img" aria-label="([^"]+)"', page.text) == addresses
    assert len(addresses) == 3
    assert page["Cache-Control"] == "no-store"


def test_a_reload_issues_and_shows_nothing(client, url):
    said = order(client, url)
    client.post(url, said)
    page = client.post(url, said, follow=True)
    assert "cannot be shown again" in page.text
    assert (codes_on(page), Ticket.objects.count()) == ([], 3)


def test_a_stale_page_voids_no_newer_codes(client, url):
    first = codes_on(client.post(url, order(client, url)))
    stale = fields_of(client.get(url))
    client.post(f"{url}void/", stale)
    Phone().join(first[0])
    assert not Respondent.objects.exists()
    client.post(url, order(client, url))
    assert "none were voided" in client.post(f"{url}void/", stale, follow=True).text
    assert Ticket.objects.count() == 3


def test_asking_for_codes_is_turned_on_and_off(client, url, study):
    for switch, needed in (("on", True), ("on", True), ("off", False)):
        client.post(f"{url}{switch}/")
        assert Link.objects.get().needs_ticket == needed
    assert study.audit_trail.filter(action__startswith="codes.").count() == 2


def test_too_many_codes_and_a_closed_wave_are_refused(client, url):
    assert (
        "at most 240 slips" in client.post(url, order(client, url, size=241, layout="slips")).text
    )
    assert (
        "5000" in client.post(url, order(client, url, size=5001)).context["form"].errors["size"][0]
    )
    Wave.objects.update(state=Wave.State.CLOSED)
    assert "is closed" in client.post(url, order(client, url), follow=True).text
    assert not Ticket.objects.exists()


def test_another_study_cannot_reach_the_codes(client, url):
    client.force_login(staffing.add(study=new_study("other"), username="o", roles=Role, by=None))
    url = url.replace("harbour", "other")
    assert {client.post(url + end).status_code for end in ("", "on/", "void/")} == {404}


def test_queries_do_not_grow_with_the_sets(client, url, count_queries):
    client.post(url, order(client, url))
    before = count_queries(client.get, url)
    client.post(url, order(client, url))
    assert count_queries(client.get, url) == before
