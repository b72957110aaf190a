"""Closing a study reaches every package."""

from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from coins import rules
from studies import closing
from studies.closing import retention
from studies.errors import Refused
from surveys.keys import exported_id
from surveys.models import Answer, Block, Respondent, Ticket
from surveys.respondent.withdrawal import withdraw
from surveys.setup import waves
from tests.coins.conftest import fair  # noqa: F401
from tests.fixtures.study import JOIN, Phone, new_study
from tests.governance.applicants import pass_days  # noqa: F401
from tests.scoring.runs.site import signed_in, work

CLOSING = "/studies/harbour/closing/"


def test_closing_ends_the_fieldwork_and_the_rows_go_after_their_last_day(
    study,
    staff,
    link,
    people,
    release,
    fair,  # noqa: F811
    pass_days,  # noqa: F811
    django_capture_on_commit_callbacks,
):
    other = new_study("other")
    theirs = {"link": other.waves.get().links.get(), "consent": other.consents.get()}
    stranger = other.respondents.create(pk=1, **theirs)
    link.tickets.create(pk=1)
    signed_in(staff.researcher).post(
        "/studies/harbour/weighting/exports/", {"shape": "long", "format": "csv"}
    )
    work()
    export, key = (
        study.exports.get(),
        settings.CIVIQ_HOME / "id-keys" / f"{study.scheme.key_check}.key",
    )
    assert (export.path.exists(), key.exists()) == (True, True)

    lead, today = signed_in(staff.lead), timezone.localdate()
    until = today + timedelta(days=30)
    assert "short name" in lead.post(CLOSING, {"keep_until": until, "name": "other"}).text
    assert "a later day" in lead.post(CLOSING, {"keep_until": "2020-01-01", "name": "harbour"}).text
    with django_capture_on_commit_callbacks(execute=True):
        lead.post(CLOSING, {"keep_until": until, "name": "harbour"})
    assert (export.path.exists(), key.exists(), Ticket.objects.exists()) == (False, False, False)
    Phone().join()
    with pytest.raises(Refused, match="is closed"):
        waves.add_wave(study=study, name="Again", is_pilot=False, by=staff.lead)
    assert "Individual answers are kept until" in lead.get("/studies/harbour/").text
    withdraw(study=study, key=people[0].pk)

    pass_days(30)
    retention.delete_when_due()
    work()
    assert study.respondents.count() == len(people) - 1
    pass_days(1)
    lead.post(CLOSING, {"today": timezone.localdate()})
    work()
    assert (list(Respondent.objects.all()), Block.objects.count(), Answer.objects.count()) == (
        [stranger],
        0,
        0,
    )
    kept = b"".join(path.read_bytes() for path in release.run.folder.iterdir())
    assert not any(exported_id(person.pk).encode() in kept for person in people)
    assert not (release.run.folder / "asked.npz").exists()
    assert "were kept until" in lead.get(CLOSING).text
    assert study.audit_trail.filter(action="study.rows_deleted").count() == 1
    for path in (
        JOIN,
        "/benchmarks/harbour/releases/1/sample.jsonl",
        release.run.get_absolute_url(),
    ):
        assert signed_in(staff.researcher).get(path).status_code < 404


def test_a_closed_study_makes_no_new_key_for_id_numbers(study, staff):
    rules.open_venue(study=study, event=None, by=staff.lead)
    closing.close(study=study, keep_until=timezone.localdate(), by=staff.lead)
    with pytest.raises(Refused, match="is closed"):
        rules.start(study=study, by=staff.lead)
