"""Deleting an applicant's account."""

import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, connection, transaction
from django.test import Client

from governance.accounts.deletion import delete_account
from governance.grants import permission, services
from governance.register import misuse
from studies import mail
from studies.accounts import staff as staffing
from studies.accounts import tokens
from studies.errors import Refused
from studies.models import Mail, Role
from tests.civiq.test_anonymity import read_everything
from tests.fixtures.site import PHONE, assert_usable
from tests.governance.applicants import (
    APPLY,
    GOVERNANCE,
    PASSWORD,
    PUBLIC,
    STATEMENT,
    Person,
    applicant,
    approve,
    link_in,
    submit,
    take_mail,
)

DELETE, DATASET = "/account/delete/", f"{PUBLIC}releases/1/controlled/dataset.jsonl"
BY_TOKEN = "/api/v1/studies/harbour/releases/1/files/dataset.jsonl"


def tables_with(*traces):
    tables = read_everything().items()
    return {table for table, rows in tables if any(trace in repr(rows) for trace in traces)}


def test_nothing_names_an_applicant_who_downloaded_nothing(
    study, offered, board, ada, settings, tmp_path, django_capture_on_commit_callbacks
):
    settings.EMAIL_BACKEND, settings.EMAIL_FILE_PATH = "studies.mail.folder.Backend", tmp_path
    ada.get(DATASET)
    grant = approve(submit(ada, offered), board)
    renewal = submit(ada, offered, at=f"{APPLY}renew/{grant.pk}/")
    ada.post(renewal.own_url, {"text": "Ask my sister Wren."})
    tokens.create(name="Wren’s laptop", by=ada.user)
    ada.post("/account/address/", {"email": "marsh@example.org", "password": PASSWORD})
    ada.post(link_in(take_mail("marsh@example.org")[0].body))
    report = misuse.report(study=study, grant=grant, text="I doubt this one.")
    submit(applicant("nada@example.org"), offered, name="Bo", **dict.fromkeys(STATEMENT, "Other"))
    mail.deliver_due()
    services.revoke(grant=grant, reason="Wren is no referee.", by=board[0])
    traces = ("'ada@", '"ada@', " ada@", "marsh@", "Ada Marsh", "Wren", *STATEMENT.values())
    entries = study.audit_trail.count()
    assert len(tables_with(*traces)) > 6

    assert "not your password" in ada.post(DELETE, {"password": "wrong"}).text
    with django_capture_on_commit_callbacks(execute=True):
        assert "is deleted" in ada.post(DELETE, {"password": PASSWORD}, follow=True).text
    assert tables_with(*traces) == set()
    files = "".join(path.read_text() for path in tmp_path.glob("*.txt"))
    assert [trace for trace in traces if trace in files] == []
    assert "To: nada@" in files
    assert Mail.objects.filter(to="nada@example.org").exists()
    assert study.audit_trail.count() == entries + 1
    assert ada.get("/account/").status_code == 302
    for path in (report.get_absolute_url(), "/studies/harbour/audit-trail/"):
        assert Person(board[0]).get(path).status_code == 200
    with pytest.raises(IntegrityError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("UPDATE studies_auditentry SET who = ''")
    with pytest.raises(Refused, match="cannot be a username"):
        staffing.add(study=study, username=f"Deleted account {ada.user.pk}", roles=Role, by=None)


def test_who_was_handed_data_stays_on_record_but_loses_all_access(
    study, offered, grant, board, ada
):
    script = Client(headers={"Authorization": f"Bearer {tokens.create(name='t', by=ada.user)}"})
    assert script.get(BY_TOKEN).status_code == 200
    submit(ada, offered, at=f"{APPLY}renew/{grant.pk}/", intended_use="A second thought.")
    trail = list(study.audit_trail.order_by("pk").values())
    assert "You downloaded data from <strong>Harbour" in ada.get(DELETE).text
    ada.post(DELETE, {"password": PASSWORD})

    assert script.get(BY_TOKEN).status_code == 401
    assert not permission.running(study).exists()
    assert tables_with("ada@") == {"governance_signature", "studies_auditentry"}
    assert tables_with("A second thought.") == set()
    assert list(study.audit_trail.order_by("pk").values())[:-1] == trail
    register, governor = Client().get(f"{PUBLIC}register/").text, Person(board[0])
    assert ("Ada Marsh" in register, ">Ended<" in register) == (True, True)
    assert "ada@example.org" in governor.get(grant.get_absolute_url()).text
    assert "Allowed" in governor.get(f"{GOVERNANCE}grants/downloads/").text
    again = submit(applicant("ada@example.org"), offered)
    assert grant.get_absolute_url() in governor.get(again.get_absolute_url()).text


def test_only_an_administrator_deletes_anothers_account_and_never_one_with_a_role(
    study, staff, application, ada
):
    page, root = f"/accounts/{ada.user.pk}/delete/", applicant("root@example.org")
    assert root.post(page, {"password": PASSWORD}).status_code == 403
    with pytest.raises(PermissionDenied):
        delete_account(user=ada.user, by=staff.lead)
    staffing.add_administrator(username="root@example.org")
    assert "is an administrator’s" in root.post(DELETE, {"password": PASSWORD}).text
    staffing.add(study=study, username="ada@example.org", roles=[Role.EDITOR], by=None)
    assert "has a role" in root.post(page, {"password": PASSWORD}).text
    staffing.set_roles(study=study, user=ada.user, roles=[], by=None)

    assert "No account has" in root.post("/accounts/", {"account": "eda@example.org"}).text
    assert page in root.post("/accounts/", {"account": "Ada@example.org"}, follow=True).text
    assert "keeps their name" in root.get(page).text
    for _ in range(2):
        assert root.post(page, {"password": PASSWORD}).url == "/accounts/"
    assert tables_with("ada@") == {"studies_auditentry"}
    assert study.audit_trail.get(action="account.deleted").actor == root.user


def test_an_applicant_deletes_their_account_on_a_phone(transactional_db, grant, ada, open_as):
    ada.get(DATASET)
    page = open_as(ada.user, "/account/", PHONE)
    page.get_by_role("link", name="Delete your account").click()
    assert_usable(page)
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Delete the account for good").click()
    page.get_by_text("Your account is deleted.").wait_for()
    assert "studies_user" not in tables_with("ada@")
