import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from governance.grants import services
from governance.grants.models import Download
from governance.releases import decisions as releasing
from studies import ratelimit
from studies.accounts import tokens
from studies.jobs import chores
from tests.governance.applicants import (
    APPLY,
    GOVERNANCE,
    PUBLIC,
    Person,
    actions,
    amend_covenant,
    applicant,
    approve,
    filled_in,
    offer,
    signature,
    subjects,
    submit,
    take_mail,
)
from tests.governance.fixtures import publish_release

IN_BROWSER = PUBLIC + "releases/{}/controlled/{}"
BY_TOKEN = "/api/v1/studies/harbour/releases/{}/files/{}"
TOKENS = "/account/tokens/"
USAGE = {"work": "Scored three models.", "confirms": "on"}


def fetch(secret, version=1, name="dataset.jsonl"):
    headers = {"Authorization": f"Bearer {secret}"}
    return Client().get(BY_TOKEN.format(version, name), headers=headers)


def outcome(person, version=1):
    """Try both ways, which must agree and both be logged."""
    before = Download.objects.count()
    by_token = fetch(tokens.create(name=str(before), by=person.user), version)
    in_browser = person.get(IN_BROWSER.format(version, "dataset.jsonl"))
    assert by_token.status_code == in_browser.status_code
    if by_token.status_code == 200:
        assert by_token.getvalue() == in_browser.getvalue()
        code = ""
    else:
        code = by_token.json()["code"]
    logged = Download.objects.order_by("pk").values_list("user", "refusal")[before:]
    assert list(logged) == [(person.user.pk, code)] * 2
    return code or "allowed"


def renewal(grant):
    return f"{APPLY}renew/{grant.pk}/"


def report(person, grant, **more):
    return person.post(f"{grant.own_url}report/", USAGE | more)


def test_files_come_whole_and_only_after_approval(study, offered, application, board, ada):
    assert outcome(ada) == "not_covered"
    approve(application, board)
    assert outcome(ada) == "allowed"
    assert outcome(applicant("bo@example.org")) == "not_covered"
    assert actions(study, "download.")[1:3] == ["download.refused", "download.allowed"]
    for name in ("dataset.jsonl", "dataset.parquet"):
        sent = ada.get(IN_BROWSER.format(1, name))
        assert sent.getvalue() == (offered.folder / name).read_bytes()
        assert sent["Cache-Control"] == "no-store"
    assert ada.get(IN_BROWSER.format(1, "..")).status_code == 404
    log = Person(board[0]).get(f"{GOVERNANCE}grants/downloads/").text
    assert (log.count(">Allowed<"), log.count("Refused: not covered")) == (4, 4)


def test_a_token_is_shown_once_kept_as_a_hash_and_revoked_by_its_owner(grant, ada):
    secret = re.search(r'id="token">([^<]+)', ada.post(TOKENS, {"name": "laptop"}).text)[1]
    assert secret not in ada.get(TOKENS).text
    assert secret not in str(ada.user.api_tokens.values().get())
    assert "You have a token called" in ada.post(TOKENS, {"name": "laptop"}).text
    assert fetch(secret[:-1]).status_code == 401
    assert ada.get(BY_TOKEN.format(1, "dataset.jsonl")).status_code == 401
    assert fetch(secret, 2).status_code == fetch(secret, 1, "notes.txt").status_code == 404
    revoke = f"/account/tokens/{ada.user.api_tokens.get().pk}/revoke/"
    assert applicant("bo@example.org").post(revoke).status_code == 404
    assert fetch(secret).getvalue()
    ada.post(revoke)
    assert fetch(secret).status_code == 401
    assert Download.objects.get().token.name == "laptop"


def test_refusals_cannot_flood_the_log_or_hold_up_an_allowed_download(
    application, board, ada, monkeypatch
):
    monkeypatch.setattr(ratelimit, "BURST", 1)
    secret = tokens.create(name="loop", by=ada.user)
    assert [fetch(secret).status_code for _ in range(4)] == [403, 403, 429, 429]
    assert Download.objects.count() == 2
    approve(application, board)
    assert outcome(ada) == "allowed"


def test_a_late_report_suspends_all_of_a_persons_grants_until_it_is_sent(
    study, grant, board, ada, pass_days
):
    pass_days(180)
    second = offer(study)
    approve(submit(ada, second), board)
    assert outcome(ada) == "allowed"
    pass_days(1)
    assert outcome(ada, 1) == outcome(ada, 2) == "report_overdue"
    approve(submit(ada, second, at=renewal(grant)), board)
    report(ada, grant, confirms="")
    assert report(applicant("bo@example.org"), grant).status_code == 404
    assert outcome(ada) == "report_overdue"
    take_mail(board[0].email)
    for _ in range(2):
        report(ada, grant, incidents="A laptop was lost.")
    assert outcome(ada, 1) == outcome(ada, 2) == "allowed"
    assert subjects(board[0].email) == ["An incident is reported"]
    assert "Incident reported" in Person(board[0]).get(f"{GOVERNANCE}grants/").text
    grant.refresh_from_db()
    assert grant.report_due_on == timezone.localdate() + timedelta(days=180)


def test_each_reminder_goes_once_on_its_day_and_the_last_report_ends_them(grant, ada, pass_days):
    told = []
    for day in range(1, 420):
        pass_days(1)
        if day in (190, 360, 400):
            report(ada, grant)
        if day in (165, 166, 180, 181, 182, 334, 335, 355, 356, 365, 366, 381, 395, 396, 419):
            chores.do_all()
            told += [(day, subject) for subject in subjects(ada.user.email)]
    assert told == [
        (166, "Your usage report is due soon"),
        (181, "Your usage report is overdue"),
        (335, "Your grant ends soon"),
        (356, "Your usage report is due soon"),
        (366, "Your grant has ended"),
        (381, "Your usage report is due soon"),
        (396, "Your usage report is overdue"),
    ]
    assert "no more reports are due" in report(ada, grant).text


def test_a_grant_ends_after_its_last_day_and_a_vote_renews_it(
    study, offered, grant, board, ada, pass_days
):
    pass_days(365)
    report(ada, grant)
    assert outcome(ada) == "allowed"
    pass_days(1)
    assert outcome(ada) == "expired"
    assert "One locked laptop." in ada.get(renewal(grant)).text
    assert applicant("bo@example.org").post(renewal(grant), filled_in(offered)).status_code == 404
    asked = submit(ada, offered, at=renewal(grant))
    assert outcome(ada) == "expired"
    assert approve(asked, board) == grant
    assert outcome(ada) == "allowed"
    assert study.grants.get().expires_on == timezone.localdate() + timedelta(days=365)
    assert actions(study, "grant.") == ["grant.issued", "grant.usage_reported", "grant.renewed"]


def test_a_later_release_takes_a_renewal_which_names_all_that_it_extends(
    study, staff, release, board, ada
):
    grant = approve(submit(ada, release), board)
    take_mail(ada.user.email)
    second = publish_release(study, staff)
    assert subjects(ada.user.email) == ["Release 2 is out"]
    assert outcome(ada, 2) == "not_covered"
    asked = submit(ada, second, at=renewal(grant))
    assert asked.latest.labelled()["Asks for"] == "Release 1, Release 2"
    approve(asked, board)
    releasing.withdraw(release=release, reason="A wrong margin.", by=None)
    assert "A wrong margin." in take_mail(ada.user.email)[-1].body
    assert (outcome(ada, 1), outcome(ada, 2)) == ("withdrawn", "allowed")


def test_revocation_needs_a_reason_acts_at_once_and_is_final(
    study, staff, offered, grant, board, ada, pass_days
):
    pending = submit(ada, offered, at=renewal(grant))
    take_mail(ada.user.email)
    governor, page = Person(board[0]), grant.get_absolute_url()
    governor.post(page, {"reason": " "})
    assert Person(staff.lead).post(page, {"reason": "I say so."}).status_code == 403
    assert outcome(ada) == "allowed"
    for _ in range(2):
        governor.post(page, {"reason": "Files were shared."})
    assert outcome(ada) == "revoked"
    pending.refresh_from_db()
    assert pending.status == "rejected"
    assert "Files were shared." in pending.reason
    assert ada.get(renewal(grant)).url == APPLY
    assert "cannot be renewed" in ada.post(renewal(grant), filled_in(offered)).text
    pass_days(370)
    chores.do_all()
    (mail,) = take_mail(ada.user.email)
    assert "Files were shared." in mail.body
    releasing.withdraw(release=offered, reason="A slip.", by=None)
    assert subjects(ada.user.email) == ["Release 1 is withdrawn"]
    assert actions(study, "grant.") == ["grant.issued", "grant.revoked"]


def test_staff_are_warned_of_a_second_grant_that_revoking_would_leave(offered, grant, board, ada):
    governor = Person(board[0])
    assert "keeps access" not in governor.get(grant.get_absolute_url()).text
    approve(submit(ada, offered, title="Another project"), board)
    assert "keeps access" in governor.get(grant.get_absolute_url()).text
    services.revoke(grant=grant, reason="The project ended.", by=board[0])
    assert outcome(ada) == "allowed"


def test_a_new_covenant_suspends_access_until_it_is_signed(study, offered, grant, board, ada):
    bo = applicant("bo@example.org")
    pending = submit(bo, offered)
    covenant = amend_covenant(study)
    assert subjects(ada.user.email) == ["Sign the new covenant"]
    approve(pending, board)
    assert "as soon as you sign it" in take_mail(bo.user.email)[-1].body
    assert "No smuggling." in ada.get(f"{APPLY}sign/").text
    ada.post(f"{APPLY}sign/", signature(offered.covenant))
    ada.post(f"{APPLY}sign/", signature(covenant) | {"use_3": ""})
    assert outcome(ada) == "covenant_unsigned"
    for _ in range(2):
        ada.post(f"{APPLY}sign/", signature(covenant))
    (copy,) = take_mail(ada.user.email)
    assert covenant.digest in copy.body
    assert (outcome(ada), outcome(bo)) == ("allowed", "covenant_unsigned")


def test_the_approval_mail_names_the_releases(study, offered, board, ada):
    approve(submit(ada, offered, releases=[offered.pk, offer(study).pk]), board)
    assert "covers releases 1, 2 until" in take_mail(ada.user.email)[-1].body


def test_the_account_page_tells_of_a_withdrawal_and_offers_no_files(grant, offered, ada, board):
    page = ada.get("/account/").text
    assert "Get the files" in page
    assert "is withdrawn" not in page
    releasing.withdraw(release=offered, reason="Wrong weights.", by=board[0])
    page = ada.get("/account/").text
    assert "Get the files" not in page
    assert "Release 1 is withdrawn" in page


def test_the_data_card_leads_only_a_holder_to_the_downloads(release, board, ada):
    grant = approve(submit(ada, release), board)
    assert grant.own_url in ada.get(release.public_url).text
    for other in (Client(), applicant("ben@example.org")):
        assert grant.own_url not in other.get(release.public_url).text
    services.revoke(grant=grant, reason="Shared the files.", by=board[0])
    assert "Request the full data" in ada.get(release.public_url).text


def test_the_page_of_a_late_grant_offers_a_way_to_remind_its_holder(grant, board, ada, pass_days):
    reminder = f'href="mailto:{ada.user.email}"'
    pass_days(180)
    assert reminder not in Person(board[0]).get(grant.get_absolute_url()).text
    pass_days(1)
    assert reminder in Person(board[0]).get(grant.get_absolute_url()).text
