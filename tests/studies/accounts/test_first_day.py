"""What a new lead and the people whom they invite are told."""

import pytest
from django.test import Client

from civiq.first_run.forms import AdministratorForm, BlankForm
from studies.accounts import staff as staffing
from studies.accounts.staff_forms import AddStaffForm
from studies.models import Role
from tests.fixtures.study import new_study
from tests.studies.accounts.people import STAFF, settled


@pytest.mark.parametrize(
    ("site", "is_local"), [("http://127.0.0.1:8000", True), ("https://example.org", False)]
)
def test_a_link_that_works_on_one_computer_says_so(study, staff, client, settings, site, is_local):
    settings.CIVIQ_URL = site
    client.force_login(staff.lead)
    welcome = client.post(STAFF, {"username": "mei", "roles": "editor"}, follow=True)
    reset = client.post(f"{STAFF}{settled(staff.editor).pk}/recovery/", {"lost": "password"})
    for page in (welcome, reset):
        assert f"<code>{site}/" in page.text
        assert ("works only on the computer" in page.text) == is_local


def test_only_a_working_welcome_link_names_the_study_and_roles(study):
    mei = staffing.add(study=study, username="mei", roles=[Role.EXPERT], by=None)
    link = staffing.welcome_path(mei)
    assert f"{study.name}</strong> (Subject expert)" in Client().get(link, follow=True).text
    assert study.name not in Client().get(f"{link[:-1]}x/", follow=True).text


def test_no_reset_by_mail_is_promised_without_a_mail_server(study, staff, client, settings):
    mei = staffing.add(study=study, username="mei", roles=[Role.EDITOR], by=None)
    client.force_login(staff.lead)

    def promises():
        welcome = Client().get(staffing.welcome_path(mei), follow=True)
        return [
            "reset a forgotten password" in client.get(STAFF).text,
            "reset a forgotten password" in welcome.text,
            "Mail me a link" in Client().get("/account/forgotten/").text,
        ]

    assert all(promises())
    settings.EMAIL_BACKEND = "studies.mail.folder.Backend"
    assert not any(promises())


@pytest.mark.parametrize(
    ("form", "field", "advice"),
    [
        (AddStaffForm, "username", "Try ana.ruiz"),
        (AdministratorForm, "username", "Try ana.ruiz"),
        (BlankForm, "slug", "Try ana-ruiz"),
    ],
)
def test_a_name_with_a_space_is_refused_along_with_the_other_slips(db, form, field, advice):
    errors = form({field: "Ana Ruiz"}).errors
    assert advice in errors[field][0]
    assert len(errors) > 1


def test_the_staff_page_says_who_is_still_needed(db, client):
    study = new_study("other")
    client.force_login(staffing.add(study=study, username="rosa", roles=[Role.LEAD], by=None))

    def page():
        return client.get("/studies/other/staff/").text

    assert "Two editors or subject experts" in page()
    staffing.add(study=study, username="sam", roles=[Role.EDITOR, Role.EXPERT], by=None)
    assert "A second editor" in page()
    staffing.add(study=study, username="mei", roles=[Role.EDITOR, Role.RESEARCHER], by=None)
    assert staffing.still_needed(study) == ["someone for governance, to decide what is published"]
    staffing.add(study=study, username="jo", roles=[Role.GOVERNANCE], by=None)
    assert "still needs" not in page()
