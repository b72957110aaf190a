import time

import pytest
from django.test import Client
from django_otp.plugins.otp_totp.models import TOTPDevice

from studies.accounts import invitations, recovery, tokens
from studies.accounts import staff as staffing
from studies.accounts.second_factor import devices
from studies.errors import Refused
from studies.models import Role
from tests.governance.applicants import PASSWORD, Person, link_in
from tests.studies.accounts.people import NEW, STAFF, choose_password, opens, settled, signs_in

OWN = "own@example.org"


def ask(lead, user, lost="password"):
    """Press the button, and return the link if the lead is shown one."""
    page = lead.post(f"{STAFF}{user.pk}/recovery/", {"lost": lost}, follow=True)
    assert page.status_code == 200
    return link_in(page.context["link"]) if "/recover/" in page.text else None


def with_phone(user, email=""):
    TOTPDevice.objects.create(user=user, name="app", confirmed=True)
    return settled(user, email)


def test_a_lead_hands_over_a_link_which_is_audited_and_told(study, staff, lead, received):
    settled(staff.governance, "governance@example.org")
    session = Person(editor := settled(staff.editor))
    tokens.create(name="laptop", by=editor)
    link = ask(lead, editor)
    assert signs_in("editor", PASSWORD)
    (notice,) = received("governance@example.org")
    assert "password of the account editor" in notice
    assert "/recover/" not in notice
    choose_password(link)
    assert signs_in("editor", NEW)
    assert session.get("/studies/harbour/").status_code == 302
    assert not tokens.live(editor)
    assert not opens(link)
    entries = study.audit_trail.filter(action__startswith="account.password").order_by("pk")
    assert list(entries.values_list("action", "who")) == [
        ("account.password_link_shown", "lead"),
        ("account.password_reset", "editor"),
    ]


@pytest.mark.parametrize("name", ["editor", "governance"])
def test_a_link_goes_to_its_owner_wherever_it_can(staff, lead, received, name):
    assert ask(lead, settled(getattr(staff, name), OWN)) is None
    choose_password(link_in(*received(OWN)))
    assert signs_in(name, NEW)
    assert "was reset" in received(OWN)[0]


def test_with_no_mail_server_a_guarded_link_waits_for_the_operator(staff, lead, settings):
    settings.EMAIL_BACKEND = "studies.mail.folder.Backend"
    assert ask(lead, settled(staff.editor, OWN))
    assert ask(lead, settled(staff.governance, "governance@example.org")) is None


@pytest.mark.parametrize(
    ("role", "by_plain_lead", "by_lead_with_every_role"),
    [
        (Role.EDITOR, True, True),
        (Role.EXPERT, True, True),
        (Role.FIELD, False, True),
        (Role.RESEARCHER, False, True),
        (Role.GOVERNANCE, False, False),
        (Role.LEAD, False, False),
    ],
)
def test_whose_link_a_lead_may_hold(
    study, staff, lead, role, by_plain_lead, by_lead_with_every_role
):
    user = settled(staffing.add(study=study, username="cy", roles=[role], by=None))
    assert bool(ask(lead, user)) == by_plain_lead
    staffing.set_roles(study=study, user=user, roles=[Role.EDITOR], by=staff.lead)
    assert bool(ask(lead, user)) == by_plain_lead
    staffing.set_roles(study=study, user=staff.lead, roles=Role, by=staff.lead)
    assert bool(ask(lead, user)) == by_lead_with_every_role


@pytest.mark.parametrize("tie", ["role", "former role", "invitation", "administrator", "request"])
def test_a_tie_beyond_the_study_ends_a_leads_links_and_allows_no_more(
    study, staff, lead, namesake, tie
):
    user, other = with_phone(staff.editor), namesake.memberships.get().study
    links = [ask(lead, user, lost) for lost in recovery.Lost]
    assert all(map(opens, links))
    if tie == "administrator":
        staffing.add_administrator(username="editor")
    elif tie == "invitation":
        staffing.set_roles(study=other, user=namesake, roles=[Role.LEAD], by=None)
        invitations.invite(study=other, user=user, roles=[Role.FIELD], by=namesake)
    elif tie == "request":
        user.applications.create(study=study)
    else:
        other.memberships.create(user=user, role=Role.FIELD)
        if tie == "former role":
            staffing.set_roles(study=other, user=user, roles=[], by=None)
    assert not any(map(opens, links))
    assert not any(ask(lead, user, lost) for lost in recovery.Lost)


@pytest.mark.parametrize("change", ["promoted", "removed and put back", "lead removed", "too old"])
def test_a_kept_link_does_not_outlast_its_grounds(study, staff, lead, monkeypatch, change):
    link = ask(lead, user := settled(staff.editor))
    if change == "promoted":
        staffing.set_roles(study=study, user=user, roles=[Role.GOVERNANCE], by=staff.lead)
    elif change == "removed and put back":
        staffing.set_roles(study=study, user=user, roles=[], by=staff.lead)
        staffing.undo_removal(study=study, user=user, by=staff.lead)
    elif change == "lead removed":
        staffing.set_roles(study=study, user=staff.field, roles=[Role.LEAD], by=staff.lead)
        staffing.set_roles(study=study, user=staff.lead, roles=[], by=staff.field)
    else:
        later = time.time() + 3 * 86400 + 60
        monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(Refused):
        recovery.finish(token=link.split("/")[2], password=NEW)


def test_a_second_factor_goes_only_with_the_link_and_the_password(study, staff, lead):
    link, browser = ask(lead, user := with_phone(staff.governance), "second_factor"), Client()
    browser.post("/sign-in/", {"username": "governance", "password": PASSWORD})
    assert "not your password" in browser.post(link, {"password": "a guess"}).text
    assert devices.is_on(user)
    assert browser.post(link, {"password": PASSWORD}).url == "/second-factor/"
    assert not devices.is_on(user)
    assert study.audit_trail.get(action="account.second_factor_off").actor == user
    with_phone(user)
    assert not opens(link)


def test_a_new_password_leaves_the_second_factor_on(staff, lead):
    browser = choose_password(ask(lead, with_phone(staff.editor)))
    assert browser.page.request["PATH_INFO"] == "/sign-in/code/"


def test_an_administrator_mails_links_and_is_shown_none(staff, lead, namesake, received):
    page, lost = f"/accounts/{with_phone(namesake, OWN).pk}/", {"lost": "second_factor"}
    assert lead.post(page, lost).status_code == 403
    root = Person(staffing.add_administrator(username="root"))
    assert "/recover/" not in root.post(page, lost, follow=True).text
    Client().post(link_in(*received(OWN)), {"password": PASSWORD})
    assert not devices.is_on(namesake)
    refused = root.post(f"/accounts/{settled(staff.editor).pk}/", {"lost": "password"}, follow=True)
    assert "has no confirmed address" in refused.text
    assert "/recover/" not in refused.text
