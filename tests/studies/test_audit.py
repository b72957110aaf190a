"""The audit trail can be searched and exported, and never changed."""

import csv
import io
import json
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from civiq import database
from studies import audit
from studies.audit_trail import triggers
from studies.models import AuditEntry
from tests.fixtures.study import new_study

PAGE = "/studies/harbour/audit-trail/"
CHANGES = ["UPDATE studies_auditentry SET subject = 'x'", "DELETE FROM studies_auditentry"]
WHOLESALE = {
    "sqlite": "INSERT OR REPLACE INTO studies_auditentry SELECT * FROM studies_auditentry",
    "postgresql": "TRUNCATE studies_auditentry",
}


def assert_refused(statement):
    refusal = pytest.raises(IntegrityError, match="never changes")
    with refusal, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)


@pytest.fixture
def trail(client, study, staff, monkeypatch):
    for when, action, subject, by, detail in [
        ((1, 0, 0), "boat.named", "Gull", staff.lead, {"reason": 'Zoë said "yes"'}),
        ((2, 23, 59), "boat.sold", "Tern 100%", staff.editor, {}),
        ((3, 0, 0), "boat.named", "=1+1", None, {"reason": "a\nb"}),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda at=datetime(2020, 3, *when, tzinfo=UTC): at)
            audit.record(action, subject, study=study, by=by, **detail)
    audit.record("boat.named", "Elsewhere", study=new_study("other"), by=staff.lead)
    client.force_login(staff.governance)


def test_filters_narrow_the_trail(client, staff, trail):
    for asked, subjects in [
        ({"who": staff.lead.pk}, ["Gull"]),
        ({"who": "none", "q": "boat"}, ["=1+1"]),
        ({"action": "boat.named"}, ["=1+1", "Gull"]),
        ({"since": "2020-03-02", "until": "2020-03-02"}, ["Tern 100%"]),
        ({"until": "2020-03-01"}, ["Gull"]),
        ({"q": 'gull zoë "yes"'}, ["Gull"]),
        ({"q": "%"}, ["Tern 100%"]),
        ({"q": "gull tern"}, []),
    ]:
        page = client.get(PAGE, asked).context["page"]
        assert [entry.subject for entry in page] == subjects, asked


def test_a_bad_filter_says_so_and_shows_nothing(client, trail):
    for asked in ({"since": "soon"}, {"who": "0"}, {"since": "2021-01-01", "until": "2020-01-01"}):
        response = client.get(PAGE, asked)
        assert "errorlist" in response.text
        assert not response.context["page"]


def test_the_page_takes_no_more_queries_for_more_entries(client, study, staff, count_queries):
    client.force_login(staff.lead)
    few = count_queries(client.get, PAGE)
    for user in [*vars(staff).values()] * 10:
        audit.record(f"boat.{user}", "Gull", study=study, by=user)
    assert count_queries(client.get, PAGE) == few


def test_the_export_is_whole_keeps_text_as_text_and_records_itself(client, study, trail):
    response = client.post(PAGE + "export/?q=gull")
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
    entries = list(study.audit_trail.order_by("pk"))
    assert [int(row["entry"]) for row in rows] == [entry.pk for entry in entries]
    assert [json.loads(row["detail"]) for row in rows] == [entry.detail for entry in entries]
    assert (rows[-2]["at"], rows[-2]["subject"]) == ("2020-03-03T00:00:00+00:00", "'=1+1")
    assert (rows[-1]["who"], rows[-1]["action"]) == ("governance", "audit_trail.exported")


def test_the_orm_refuses_every_change(study):
    entry = study.audit_trail.first()
    for change in (
        entry.save,
        entry.delete,
        study.audit_trail.all().delete,
        lambda: study.audit_trail.update(subject="x"),
        lambda: AuditEntry.objects.bulk_update([entry], ["subject"]),
    ):
        with pytest.raises(TypeError, match="never changes"), transaction.atomic():
            change()


def test_the_database_refuses_plain_sql_and_migrate_restores_its_triggers(transactional_db):
    study = new_study("harbour")
    triggers.remove()
    with connection.cursor() as cursor:
        cursor.execute("UPDATE studies_auditentry SET subject = 'unguarded'")
    call_command("migrate", verbosity=0)
    triggers.install()
    for statement in (*CHANGES, WHOLESALE[connection.vendor]):
        assert_refused(statement)
    assert study.audit_trail.get().subject == "unguarded"


def test_a_command_restores_the_triggers_though_it_has_nothing_to_migrate(db):
    whole = triggers.installed()
    triggers.remove()
    database.migrate()
    assert triggers.installed() == whole != set()


def test_a_fresh_database_has_the_triggers(study):
    for statement in CHANGES:
        assert_refused(statement)
