from datetime import timedelta

from django.db.models import F

from studies.access import roles_of
from studies.accounts import staff as staffing
from studies.models import Role
from tests.civiq.api.callers import Script
from tests.governance.applicants import Person, link_in
from tests.studies.accounts.people import STAFF, choose_password, opens, settled


def test_a_removal_ends_every_link_for_good(study, lead, received):
    said = {"username": "cy", "email": "cy@example.org", "roles": ["editor"]}
    page = lead.post(STAFF, said, follow=True)
    cy, shown = page.context["person"], link_in(page.context["link"])
    links = [
        shown,
        shown.replace("/welcome/", "/account/reset/"),
        link_in(*received(said["email"])),
    ]
    assert all(map(opens, links))
    lead.post(f"{STAFF}{cy.pk}/roles/")
    assert not any(map(opens, links))
    lead.post(f"{STAFF}{cy.pk}/restore/")
    assert not any(map(opens, links))
    assert opens(link_in(*received(said["email"])))


def test_the_link_of_someone_removed_before_an_upgrade_is_dead(staff):
    link = staffing.welcome_path(staff.editor)
    staff.editor.memberships.all().delete()
    assert not opens(link)
    assert not opens(link.replace("/welcome/", "/account/reset/"))


def test_a_removed_lead_keeps_no_link_to_a_newcomer(study, staff):
    seen = staffing.welcome_path(staff.researcher)
    staffing.set_roles(study=study, user=staff.editor, roles=[Role.LEAD], by=staff.lead)
    assert opens(seen)
    staffing.set_roles(study=study, user=staff.lead, roles=[Role.FIELD], by=staff.editor)
    assert not opens(seen)


def test_sessions_and_tokens_open_nothing_until_the_removal_is_undone(study, staff, lead):
    user = settled(staff.editor)
    staffing.set_roles(study=study, user=user, roles=[Role.EXPERT, Role.FIELD], by=staff.lead)
    session, script = Person(user), Script(user)
    assert f"{STAFF}{user.pk}/restore/" in lead.post(f"{STAFF}{user.pk}/roles/", follow=True).text
    assert session.get("/studies/harbour/").status_code == 404
    script.call("/api/v1/studies/harbour/", expect=404)
    for _ in range(2):
        lead.post(f"{STAFF}{user.pk}/restore/")
    assert roles_of(user, study) == {Role.EXPERT, Role.FIELD}
    script.call("/api/v1/studies/harbour/", expect=200)
    assert study.audit_trail.filter(action="staff.removal_undone").count() == 1


def test_an_old_removal_takes_an_invitation(study, staff, lead):
    user = settled(staff.editor)
    lead.post(f"{STAFF}{user.pk}/roles/")
    study.former_roles.update(ended_at=F("ended_at") - timedelta(days=31))
    assert "no longer be undone" in lead.post(f"{STAFF}{user.pk}/restore/", follow=True).text
    assert not roles_of(user, study)


def test_a_name_that_nobody_took_up_passes_on_and_cannot_be_put_back(study, staff, lead, namesake):
    other = namesake.memberships.get().study
    cy = staffing.add(study=other, username="cy", roles=[Role.FIELD], by=None)
    staffing.set_roles(study=other, user=cy, roles=[], by=None)
    page = lead.post(STAFF, {"username": "cy", "roles": ["editor"]}, follow=True)
    browser = choose_password(link_in(page.context["link"]))
    assert browser.page.request["PATH_INFO"] == "/studies/harbour/"
    assert staffing.removals(other) == []
