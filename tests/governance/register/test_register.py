from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied

from governance.grants import services
from governance.register import misuse
from studies.ratelimit import Pace
from tests.governance.applicants import (
    APPLY,
    GOVERNANCE,
    PUBLIC,
    STATEMENT,
    Person,
    actions,
    approve,
    subjects,
    submit,
    take_mail,
)

REGISTER, MISUSE = f"{PUBLIC}register/", f"{PUBLIC}misuse/"


def test_the_register_shows_only_the_public_parts_of_what_was_approved(
    client, offered, application, board, ada, pass_days
):
    assert application.title not in client.get(REGISTER).text
    grant = approve(application, board)
    submit(ada, offered, at=f"{APPLY}renew/{grant.pk}/", summary="Not yet approved.")
    page = client.get(REGISTER).text
    shown = {name for name, text in STATEMENT.items() if text in page}
    assert shown == {"title", "affiliation", "summary"}
    assert "Ada Marsh" in page
    assert ada.user.email not in page + client.get(MISUSE).text
    pass_days(366)
    assert ">Ended<" in client.get(REGISTER).text
    services.revoke(grant=grant, reason="Files were shared.", by=board[0])
    page = client.get(REGISTER).text
    assert ">Revoked<" in page
    assert "Files were shared." not in page


def test_anyone_reports_misuse_and_staff_record_what_they_did(client, study, covenant, board):
    assert "required" in client.post(MISUSE, {"text": " "}).text
    said = {"text": "A <b>lender</b> uses it.", "contact": "cy@example.org"}
    for _ in range(2):
        assert "Thank you" in client.post(MISUSE, said, follow=True).text
    report = study.misuse_reports.get()
    (mail,) = take_mail(board[0].email)
    assert report.get_absolute_url() in mail.body
    assert "lender" not in mail.body
    assert take_mail("cy@example.org") == []
    governor = Person(board[0])
    assert "A &lt;b&gt;lender" in governor.get(f"{GOVERNANCE}misuse/").text
    for action, is_closed in (
        ({"text": "Wrote.", "closes": "on"}, True),
        ({"text": "More."}, False),
    ):
        for _ in range(2):
            governor.post(report.get_absolute_url(), action)
        assert study.misuse_reports.get().is_closed == is_closed
    assert actions(study, "misuse.") == ["misuse.closed", "misuse.handled"]


def test_a_report_is_kept_from_the_one_it_accuses_and_names_no_reporter(study, offered, board, ada):
    accused = Person(board[0])
    grant = approve(submit(accused, offered), board[1:])
    take_mail(board[0].email)
    assert f'value="{grant.pk}" selected' in ada.get(MISUSE, {"use": grant.pk}).text
    ada.post(MISUSE, {"text": "They sold it.", "grant": grant.pk})
    report = study.misuse_reports.get()
    assert take_mail(board[0].email) == []
    assert accused.get(report.get_absolute_url()).status_code == 404
    for page in (f"{GOVERNANCE}misuse/", grant.get_absolute_url()):
        assert report.get_absolute_url() not in accused.get(page).text
        assert report.get_absolute_url() in Person(board[1]).get(page).text
    with pytest.raises(PermissionDenied, match="your own grant"):
        misuse.act(report=report, text="Nothing in it.", closes=True, by=board[0])
    assert "Anonymous" in Person(board[1]).get(report.get_absolute_url()).text
    assert not study.audit_trail.filter(actor=ada.user).exists()


def test_a_flood_mails_staff_three_times_and_a_refused_report_keeps_its_text(
    client, study, covenant, board, monkeypatch
):
    monkeypatch.setattr(misuse, "REPORTS", Pace("reports", burst=5, every=timedelta(hours=1)))
    pages = [client.post(MISUSE, {"text": f"Sighting {number}"}) for number in range(6)]
    assert study.misuse_reports.count() == 5
    assert subjects(board[0].email) == ["Misuse is reported"] * 3
    assert "Send yours again" in pages[-1].text
    assert "Sighting 5" in pages[-1].text
