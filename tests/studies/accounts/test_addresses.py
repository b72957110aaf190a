import re

import pytest
from django.test import Client

from studies.accounts import staff as staffing
from studies.models import Role, User
from tests.governance.applicants import PASSWORD, Person, applicant, link_in
from tests.studies.accounts.people import NEW, STAFF, choose_password, opens, settled, signs_in

CY, FORGOTTEN = "cy@example.org", "/account/forgotten/"

pytestmark = pytest.mark.usefixtures("unhurried")


@pytest.fixture
def added(lead, received):
    """The page of a newcomer who was invited at an address."""
    said = {"username": "cy", "email": " Cy@Example.org", "roles": ["editor"]}
    return lead.post(STAFF, said, follow=True)


def address_of(name):
    return User.objects.get(username=name).email


def test_a_mailed_welcome_confirms_the_address_and_a_reset_finds_the_account(added, received):
    assert address_of("cy") == ""
    choose_password(link_in(*received(CY)), email=CY)
    assert address_of("cy") == CY
    count = User.objects.count()
    Client().post(FORGOTTEN, {"email": CY})
    browser = choose_password(link_in(*received(CY)))
    assert browser.page.request["PATH_INFO"] == "/studies/harbour/"
    assert User.objects.count() == count


@pytest.mark.parametrize("way", ["shown link", "other address"])
def test_an_address_that_the_link_did_not_reach_waits_for_its_own(added, received, way):
    mailed, shown = link_in(*received(CY)), link_in(added.context["link"])
    assert not opens(shown.replace("/welcome/", "/invited/"))
    link, email = (shown, CY) if way == "shown link" else (mailed, "cy@home.example")
    browser = choose_password(link, email=email)
    confirmation = link_in(*received(email))
    Client().post(FORGOTTEN, {"email": email})
    assert "no account there has confirmed" in received(email)[0]
    browser.post(confirmation)
    assert signs_in(email, NEW)


def test_a_mistyped_address_is_mended_and_its_link_ends(lead, added, received):
    astray = link_in(*received(CY))
    lead.post(added.request["PATH_INFO"], {"email": "cy@right.example"})
    assert not opens(astray)
    assert opens(link_in(*received("cy@right.example")))


@pytest.mark.parametrize("page", [FORGOTTEN, "/account/sign-up/"])
def test_a_newcomer_who_asks_for_a_link_gets_their_welcome_again(added, received, page):
    received(CY)
    Client().post(page, {"email": CY})
    assert link_in(*received(CY)).startswith("/invited/")


def test_an_address_that_a_lead_typed_never_opens_an_administrators_account(added, received):
    link = link_in(*received(CY))
    staffing.add_administrator(username="cy")
    Client().post(FORGOTTEN, {"email": CY})
    assert "/invited/" not in received(CY)[0]
    assert not opens(link)


def test_a_forgotten_password_never_makes_an_account(db, client, received):
    assert client.post(FORGOTTEN, {"email": CY}).url == "/account/link-sent/"
    (text,) = received(CY)
    assert "Ask the study's lead" in text
    assert re.findall(r"https?://[^/\s]+(/\S+)", text) == ["/account/sign-up/"]


def test_the_page_says_when_there_is_no_mail_server(db, client, settings):
    assert "no mail server" not in client.get(FORGOTTEN).text
    settings.EMAIL_BACKEND = "studies.mail.folder.Backend"
    assert "no mail server" in client.get(FORGOTTEN).text


def test_staff_without_an_address_are_asked_for_one_on_signing_in(staff):
    for email in ("", CY):
        settled(staff.editor, email)
        page = Client().post("/sign-in/", {"username": "editor", "password": PASSWORD}, follow=True)
        assert ('href="/account/address/">Add your address' in page.text) == (not email)


def test_staff_take_their_address_from_their_empty_second_account(staff, received):
    second, editor = applicant(CY), Person(settled(staff.editor))
    assert "this is a second account" in second.get("/account/").text
    editor.post("/account/address/", {"email": CY, "password": PASSWORD})
    link = link_in(*received(CY))
    assert "confirming deletes it" in editor.get(link).text
    editor.post(link)
    assert staffing.account_named(CY) == staff.editor
    assert second.get("/account/").status_code == 302


def test_an_account_that_is_in_use_keeps_its_address(study, staff, received):
    second, editor = applicant(CY), Person(settled(staff.editor))
    editor.post("/account/address/", {"email": CY, "password": PASSWORD})
    link = link_in(*received(CY))
    staffing.add(study=study, username=CY, roles=[Role.FIELD], by=None)
    assert editor.post(link).status_code == 410
    assert staffing.account_named(CY) == second.user
