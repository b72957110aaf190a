import pytest
from django.test import Client

from governance import notices
from governance.accounts.deletion import delete_account
from studies.access import roles_of
from studies.accounts import invitations
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.models import Invitation, Role, User
from tests.civiq.api.callers import Script
from tests.governance.applicants import PASSWORD, Person, applicant, link_in
from tests.studies.accounts.people import STAFF, opens, settled

BEN = {"username": "Ben", "roles": ["researcher", "governance"]}


def invite(lead, user):
    lead.post(STAFF, BEN | {"username": user.username, "invite": user.pk})
    return f"/invitations/{user.invitations.get().pk}/"


@pytest.mark.parametrize(
    ("email", "verdict"),
    [("", "It is private"), ("ben@harbour.example", "It is not the one that you gave")],
)
def test_an_existing_account_is_shown_and_gets_nothing(study, lead, namesake, email, verdict):
    page = lead.post(STAFF, BEN | {"email": email}).text
    assert "Is this the person you mean?" in page
    assert verdict in page
    assert "elsewhere.example" not in page
    assert "secret-study" not in page
    assert not roles_of(namesake, study)
    assert not Invitation.objects.exists()


def test_a_known_address_leads_to_its_account_and_makes_no_second(lead, namesake):
    said = BEN | {"username": "benjamin", "email": "BEN@elsewhere.example"}
    assert "It is the one that you gave" in lead.post(STAFF, said).text
    assert "An account has this address" in lead.post(STAFF, said | {"rename": 1}).text
    assert not User.objects.filter(username="benjamin").exists()


def test_a_role_counts_nowhere_until_it_is_accepted(study, staff, lead, namesake, received):
    settled(staff.lead, "lead@harbour.example")
    lead.force_login(staff.lead)
    answer, ben, script = invite(lead, namesake), Person(namesake), Script(namesake)
    assert [link_in(each) for each in received(namesake.email)] == ["/invitations/"]
    assert ben.get("/studies/harbour/").status_code == 404
    script.call("/api/v1/studies/harbour/", expect=404)
    assert namesake not in notices.governors(study)
    for page in (STAFF, "/studies/harbour/mail/", "/studies/harbour/audit-trail/"):
        assert namesake.email not in lead.get(page).text

    lead.post(answer, {"accept": 1})
    assert not roles_of(namesake, study)
    for _ in range(2):
        ben.post(answer, {"accept": 1})
    assert roles_of(namesake, study) == {Role.RESEARCHER, Role.GOVERNANCE}
    script.call("/api/v1/studies/harbour/", expect=200)
    assert namesake in notices.governors(study)
    assert study.audit_trail.get(action="staff.invitation_accepted").actor == namesake
    assert ["has accepted" in each for each in received("lead@harbour.example")] == [True]


@pytest.mark.parametrize("onward", ["", "/password/"])
def test_the_invitee_sees_it_on_signing_in_and_can_put_it_off(lead, namesake, onward):
    invite(lead, namesake)
    browser, said = Client(), {"username": "ben", "password": PASSWORD, "next": onward}
    page = browser.post("/sign-in/", said, follow=True)
    assert "exports every person’s answers" in page.text
    later = browser.get(page.context["onward"], follow=True)
    assert later.request["PATH_INFO"] == (onward or "/studies/secret-study/")


@pytest.mark.parametrize("end", ["declined", "cancelled", "changed", "lead removed"])
def test_an_ended_invitation_cannot_be_accepted(study, staff, lead, namesake, end):
    answer, ben = invite(lead, namesake), Person(namesake)
    if end == "declined":
        ben.post(answer, {"decline": 1})
    elif end == "cancelled":
        lead.post(f"{STAFF}{namesake.pk}/uninvite/")
    elif end == "changed":
        invitations.invite(study=study, user=namesake, roles=[Role.LEAD], by=staff.lead)
    else:
        staffing.set_roles(study=study, user=staff.editor, roles=[Role.LEAD], by=staff.lead)
        staffing.set_roles(study=study, user=staff.lead, roles=[], by=staff.editor)
    ben.post(answer, {"accept": 1})
    assert not roles_of(namesake, study)


def test_no_action_of_a_lead_skips_the_invitation(study, staff, lead, namesake):
    with pytest.raises(Refused, match="must accept"):
        staffing.add(study=study, username="ben", roles=[Role.FIELD], by=staff.lead)
    with pytest.raises(Refused, match="must accept"):
        staffing.set_roles(study=study, user=namesake, roles=[Role.FIELD], by=staff.lead)
    for action in ("roles", "restore", "recovery"):
        assert lead.post(f"{STAFF}{namesake.pk}/{action}/", BEN).status_code == 404


def test_a_colleagues_name_gives_them_no_further_role(study, staff, lead):
    page = lead.post(STAFF, BEN | {"username": "editor", "invite": staff.editor.pk})
    assert "staff already" in page.text
    assert roles_of(staff.editor, study) == {Role.EDITOR}


def test_an_account_whose_link_another_lead_holds_is_not_invited(study, lead, namesake):
    other = namesake.memberships.get().study
    cy = staffing.add(study=other, username="cy", roles=[Role.FIELD], by=None)
    assert "cannot be invited" in lead.post(STAFF, BEN | {"username": "cy", "invite": cy.pk}).text
    link = staffing.welcome_path(cy)
    staffing.add(study=study, username="cy", roles=[Role.LEAD], by=None)
    assert not opens(link)


def test_an_address_as_a_username_finds_its_owner_and_makes_no_account(lead):
    said = BEN | {"username": "Ada@example.org"}
    assert "No account has the address" in lead.post(STAFF, said).text
    ada = applicant("ada@example.org").user
    assert "Is this the person you mean?" in lead.post(STAFF, said).text
    invite(lead, ada)
    delete_account(user=ada, by=ada)
    assert not Invitation.objects.exists()
