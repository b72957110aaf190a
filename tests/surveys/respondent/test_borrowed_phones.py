"""Two people, each with a ticket of their own, and one phone."""

import pytest
from playwright.sync_api import expect

from surveys.models import Respondent
from surveys.sampling import codes
from tests.fixtures.site import assert_usable
from tests.fixtures.study import JOIN, Phone
from tests.surveys.respondent.phone_steps import answer, join

ANA, BEN = "AAAA-1111-AAAA", "BBBB-2222-BBBB"


@pytest.fixture(autouse=True)
def invited(study, link):
    link.wave.links.update(needs_ticket=True)
    codes.store(link, codes.hashed(study.survey.salt, [(ANA, 0.5, 1), (BEN, 0.25, 2)]))


def start(phone, ticket):
    phone.get(f"{JOIN}?ticket={ticket}")
    phone.join(ticket)
    phone.describe()
    return phone.token()


def test_each_ticket_makes_a_respondent_and_opens_only_its_own_block():
    phone = Phone()
    blocks = [start(phone, ticket) for ticket in (ANA, BEN)]
    assert sorted(Respondent.objects.values_list("probability", flat=True)) == [0.25, 0.5]
    assert blocks[1] in phone.get(f"{JOIN}?ticket={BEN.lower()}").text
    for ticket, block in zip((ANA, BEN), blocks, strict=True):
        page = phone.get(f"{JOIN}?ticket={ticket}", follow=True).text
        assert "enter your invitation code instead" in page
        assert 'name="block"' not in phone.get(JOIN).text
        phone.post(f"{JOIN}recover/", {"code": ticket})
        assert phone.token() == block


def test_a_spent_ticket_opens_nothing_on_another_phone():
    start(Phone(), BEN)
    phone = Phone()
    start(phone, ANA)
    assert "used already" in phone.get(f"{JOIN}?ticket={BEN}").text
    assert phone.post(f"{JOIN}recover/", {"code": BEN}).status_code == 404
    assert phone.post(f"{JOIN}recover/", {"earlier": ""}).status_code == 404


def test_a_consent_page_opened_before_the_first_person_joined_is_still_the_seconds():
    phone = Phone()
    phone.get(f"{JOIN}?ticket={BEN}")
    start(phone, ANA)
    page = phone.post(f"{JOIN}consent/1/", {"ticket": BEN}, follow=True)
    assert "Is this survey for you" in page.text


def test_the_first_persons_open_forms_do_nothing_to_the_second():
    phone = Phone()
    start(phone, ANA)
    stale = {"owner": phone.get(JOIN).context["visit"].owner, "d-age": "Under 40"}
    phone.join(BEN)
    assert phone.post(f"{JOIN}about-you/", stale).status_code == 409
    assert "About you" in phone.post(f"{JOIN}leave/", stale, follow=True).text


def test_someone_who_came_without_a_ticket_gets_back_while_the_phone_is_free(study, link):
    phone = Phone()
    phone.home = link.wave.links.create(slug="open").get_absolute_url()
    first = start(phone, "")
    phone.home = JOIN
    assert "That was me" in phone.get(f"{JOIN}?ticket={BEN}").text
    start(phone, BEN)
    assert phone.post(f"{JOIN}recover/", {"earlier": ""}).status_code == 404
    phone.post(f"{JOIN}leave/")
    phone.post(f"{JOIN}recover/", {"earlier": ""})
    assert phone.token() == first


def test_a_shared_device_sets_nobody_aside(link):
    link.wave.links.update(is_shared=True)
    phone = Phone()
    assert start(phone, ANA) != start(phone, BEN)
    assert phone.post(f"{JOIN}recover/", {"code": ANA}).status_code == 404


def test_neither_back_nor_an_open_tab_shows_the_first_persons_answers(in_block):
    page = in_block(query=f"?ticket={ANA}")
    home, first = page.url, page.locator("[name=block]").input_value()
    answer(page, 1, 2)
    expect(page.locator("#state")).to_have_text("Saved")
    left_open = page.context.new_page()
    left_open.goto(home)
    page.goto(f"{home}?ticket={BEN}")
    expect(left_open.locator("h1")).to_have_text("This screen was cleared")
    join(page)
    assert (Respondent.objects.count(), page.evaluate("localStorage.length")) == (2, 0)
    page.evaluate("history.go(-5)")
    page.wait_for_function(
        "() => performance.getEntriesByType('navigation')[0].type == 'back_forward'"
    )
    assert first not in page.content()

    page.goto(f"{home}?ticket={ANA}")
    assert_usable(page)
    page.get_by_label("Recovery code").fill(ANA)
    page.get_by_role("button", name="Continue").tap()
    expect(page.locator("[name=block]")).to_have_value(first)
    expect(page.locator("form :checked")).to_have_count(0)
