from datetime import datetime, timedelta

import pytest
from django.core.exceptions import PermissionDenied

from studies import audit
from studies.access import roles_of
from studies.accounts import password_links
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.models import Role
from tests.fixtures.study import new_study


def test_roles_hold_in_one_study_only(study, staff):
    assert roles_of(staff.editor, study) == {Role.EDITOR}
    assert roles_of(staff.editor, new_study("other")) == set()


def test_only_a_lead_changes_roles(study, staff):
    with pytest.raises(PermissionDenied, match="lead"):
        staffing.add(study=study, username="editor", roles=[Role.RESEARCHER], by=staff.editor)


def test_the_last_lead_stays(study, staff):
    with pytest.raises(Refused, match="needs a lead"):
        staffing.set_roles(study=study, user=staff.lead, roles=[], by=staff.lead)


def test_adding_someone_twice_is_recorded_once(study, staff):
    for username in ("Zora", "zora"):
        staffing.add(study=study, username=username, roles=[Role.FIELD], by=staff.lead)
    assert study.audit_trail.filter(actor=staff.lead, subject="Zora").count() == 1


def test_a_lead_cannot_take_over_an_account_of_another_study(client, staff):
    other = new_study("other")
    client.force_login(staffing.add(study=other, username="o", roles=[Role.LEAD], by=None))
    for username, has_link in (("researcher", False), ("newcomer", True)):
        added = {"username": username, "roles": ["field"]}
        page = client.post("/studies/other/staff/", added, follow=True)
        assert ("testserver/welcome/" in page.text) == has_link


def test_an_audit_entry_cannot_be_changed(study):
    entry = study.audit_trail.first()
    for change in (entry.save, entry.delete):
        with pytest.raises(TypeError, match="never changes"):
            change()


def test_the_audit_trail_shows_any_detail(client, study, staff):
    audit.record("items.exported", "items.csv", study=study, by=None, items=3)
    client.force_login(staff.lead)
    assert "items: 3" in client.get("/studies/harbour/audit-trail/").text


def test_the_password_page_leads_to_the_account(client, staff):
    client.force_login(staff.editor)
    assert 'href="/account/"' in client.get("/password/").text


def test_a_lead_corrects_the_studys_names(client, study, staff):
    client.force_login(staff.lead)
    said = {"name": "Port", "community": study.community, "persona": "a sailor"}
    said["time_zone"] = "UTC"
    for _ in range(2):
        assert "Port" in client.post("/studies/harbour/names/", said, follow=True).text
    entry = study.audit_trail.get(action="study.renamed")
    assert (entry.actor, entry.detail) == (staff.lead, {"name": "Port", "persona": "a sailor"})


def test_a_link_for_a_reset_does_not_open_the_welcome_page_which_revokes_nothing(staff, client):
    staff.editor.set_password("three herring boats")
    staff.editor.save()
    assert "run out" in client.get(password_links.path_for(staff.editor, "welcome")).text


@pytest.mark.parametrize(("hours", "has_run_out"), [(71, False), (73, True)])
def test_a_password_link_lasts_three_days(staff, client, monkeypatch, hours, has_run_out):
    link = password_links.path_for(staff.editor, "reset-password")
    later = datetime.now() + timedelta(hours=hours)
    monkeypatch.setattr(password_links.LINKS, "_now", lambda: later)
    assert ("run out" in client.get(link, follow=True).text) == has_run_out
