import time

import pytest
from django.test import Client

from studies import ratelimit
from studies.accounts import tokens
from studies.models import User
from tests.fixtures.study import new_study
from tests.governance.applicants import PASSWORD, Person, link_in, subjects, take_mail

pytestmark = pytest.mark.usefixtures("db", "unhurried")

SIGN_UP, ADDRESS = "/account/sign-up/", "/account/address/"
NEW = "a mended fishing net"
CHOSEN = {"new_password1": NEW, "new_password2": NEW}


def mailed_link(address):
    (mail,) = take_mail(address)
    return link_in(mail.body)


def signs_in(name, password):
    return Client().post("/sign-in/", {"username": name, "password": password}).status_code == 302


def test_no_account_exists_until_the_link_is_used_and_it_works_once(client):
    client.post(f"{SIGN_UP}?next=/somewhere/", {"email": " Bo@Example.org "})
    link = mailed_link("bo@example.org")
    assert client.get(link).status_code == 200
    assert "too short" in client.post(link, dict.fromkeys(CHOSEN, "cod")).text
    assert not User.objects.exists()
    assert client.post(link, CHOSEN).url == "/somewhere/"
    assert Client().post(link, dict.fromkeys(CHOSEN, PASSWORD)).status_code == 410
    assert User.objects.get().email == "bo@example.org"
    assert signs_in("BO@example.org", NEW)


def test_a_link_that_is_cut_short_or_old_makes_no_account(client, monkeypatch):
    client.post(SIGN_UP, {"email": "bo@example.org"})
    link = mailed_link("bo@example.org")
    assert client.post(f"{link[:-5]}/", CHOSEN).status_code == 410
    later = time.time() + 3 * 86400 + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert client.post(link, CHOSEN).status_code == 410
    assert not User.objects.exists()


def test_signing_up_leads_on_only_within_the_site(client):
    client.post(f"{SIGN_UP}?next=//elsewhere.invalid/", {"email": "bo@example.org"})
    assert client.post(mailed_link("bo@example.org"), CHOSEN).url == "/account/"


def test_only_the_mail_tells_whether_an_address_has_an_account(client, ada):
    User.objects.create_user("cy@example.org")
    addresses = ("ada@example.org", "bo@example.org", "cy@example.org")
    assert {client.post(SIGN_UP, {"email": each}).url for each in addresses} == {
        "/account/link-sent/"
    }
    assert [subjects(each) for each in addresses] == [
        ["Your civiq account"],
        ["Confirm your address for civiq"],
        ["This address is in use at civiq"],
    ]


def test_one_mailbox_gets_three_links_however_it_is_spelled(client):
    for name in ("bo", "b.o", "bo+1"):
        assert client.post(SIGN_UP, {"email": f"{name}@example.org"}).status_code == 302
    assert "Several links went" in client.post(SIGN_UP, {"email": "bo+2@example.org"}).text
    assert take_mail("bo+2@example.org") == []


def test_a_reset_ends_sessions_and_tokens_and_is_audited_for_staff(client, study, board):
    user = board[0]
    session = Person(user)
    tokens.create(name="laptop", by=user)
    client.post("/account/forgotten/", {"email": user.email})
    link = mailed_link(user.email)
    client.post(client.get(link).url, CHOSEN)
    assert signs_in(user.email, NEW)
    assert session.get("/account/").status_code == 302
    assert not tokens.live(user).exists()
    assert study.audit_trail.get(action="account.password_reset").actor == user
    assert "run out" in Client().get(link).text


def test_a_new_address_takes_the_password_the_link_and_the_same_account(ada, staff):
    ada.post(ADDRESS, {"email": "new@example.org", "password": "a wrong one"})
    ada.post(ADDRESS, {"email": "new@example.org", "password": PASSWORD})
    link = mailed_link("new@example.org")
    assert Person(staff.lead).post(link).status_code == 410
    assert ada.get(link).status_code == 200
    assert not signs_in("new@example.org", PASSWORD)
    ada.post(link)
    assert signs_in("new@example.org", PASSWORD)
    assert not signs_in("ada@example.org", PASSWORD)
    assert subjects("ada@example.org") == ["Your civiq account has a new address"]
    assert not staff.lead.memberships.get().study.audit_trail.filter(actor=ada.user).exists()


def test_the_address_of_staff_is_audited_once_in_their_own_studies(study, staff):
    other = new_study("other")
    staff.editor.set_password(PASSWORD)
    staff.editor.save()
    editor = Person(staff.editor)
    editor.post(ADDRESS, {"email": "ed@example.org", "password": PASSWORD})
    link = mailed_link("ed@example.org")
    editor.post(link)
    editor.post(link)
    entry = study.audit_trail.get(action="account.address_confirmed")
    assert (entry.actor.username, entry.detail["address"]) == ("editor", "ed@example.org")
    assert not other.audit_trail.filter(actor=staff.editor).exists()


def test_the_trail_keeps_the_address_under_which_an_applicant_signed(study, application, ada):
    ada.post(ADDRESS, {"email": "new@example.org", "password": PASSWORD})
    ada.post(mailed_link("new@example.org"))
    entry = study.audit_trail.get(action="account.address_confirmed")
    assert entry.detail == {"address": "new@example.org", "before": "ada@example.org"}
    assert ada.user.signatures.get().email == "ada@example.org"


def test_wrong_passwords_are_slowed_and_right_ones_are_not(ada, monkeypatch):
    monkeypatch.setattr(ratelimit, "BURST", 2)
    assert all(signs_in("ada@example.org", PASSWORD) for _ in range(4))
    assert not any(signs_in("ada@example.org", "a wrong one") for _ in range(3))
    assert not signs_in("ada@example.org", PASSWORD)
    monkeypatch.setattr(ratelimit, "monotonic", lambda: 1002.0)
    assert signs_in("ada@example.org", PASSWORD)
