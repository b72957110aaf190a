"""Mail, against a real SMTP server."""

import os
import re
import sqlite3
import threading
import time
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from aiosmtpd.smtp import AuthResult
from django.db import connection, transaction
from django.utils import timezone

from civiq import smtp
from civiq.web import server
from studies import mail
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.mail import outbox
from studies.models import Mail
from tests.fixtures.site import free_port
from tests.fixtures.study import new_study

PAGE = "/studies/harbour/mail/"
LINK = "http://127.0.0.1:8000/in/secret?a=1&b=2"


@pytest.fixture(autouse=True)
def template(settings, tmp_path):
    (tmp_path / "note.txt").write_text(
        "For {{ name }}\n\n{{ words }}\n{{ site }}/in/secret?a=1&b=2"
    )
    engine = settings.TEMPLATES[0]
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]
    settings.CIVIQ_URL, settings.CIVIQ_LOCAL_URL = "", "http://127.0.0.1:8000"


def send(*to, study=None, name="Ada", words="Hello"):
    mail.send(study=study, to=to, template="note.txt", context={"name": name, "words": words})


def deliver_now():
    Mail.objects.update(due_at=timezone.now())
    mail.deliver_due()


def test_each_address_gets_its_own_unescaped_mail_once(db, mail_server, settings):
    settings.CIVIQ_URL = "https://data.example"
    send("a@example.org", "", " ", " b@example.org", "A@example.org", name="Zoë & <Co>", words="'<")
    deliver_now()
    deliver_now()
    assert [each["To"].lower() for each in mail_server.inbox] == ["a@example.org", "b@example.org"]
    assert mail_server.inbox[0]["Subject"] == "For Zoë & <Co>"
    lines = mail_server.inbox[0].get_content().splitlines()
    assert lines == ["'<", "https://data.example/in/secret?a=1&b=2"]
    assert set(Mail.objects.values_list("status", "body")) == {("sent", "")}


def test_a_change_that_is_rolled_back_sends_nothing(db):
    with suppress(Refused), transaction.atomic():
        send("a@example.org")
        assert Mail.objects.exists()
        raise Refused
    assert not Mail.objects.exists()


@pytest.mark.parametrize("gap", ["\n", "\r", "\r\n", "\u2028", "\x85"])
def test_text_cannot_add_a_header_or_a_recipient(db, mail_server, gap):
    extra = f"{gap}Bcc: b@example.org"
    send("a@example.org", "c@example.org" + extra, "d@example.org, e@example.org", name="A" + extra)
    mail.deliver_due()
    assert mail_server.recipients == ["a@example.org"]
    assert mail_server.inbox[0]["Bcc"] is None
    assert Mail.objects.filter(status="failed", error__contains="not an email").count() == 2


def test_mail_waits_longer_each_time_for_a_server_that_is_down(db, mail_server):
    mail_server.stop()
    send("a@example.org")
    waits = []
    for _ in range(3):
        deliver_now()
        waits.append(round((Mail.objects.get().due_at - timezone.now()) / mail.FIRST_WAIT))
    assert waits == [1, 2, 4]
    assert "refused" in Mail.objects.get().error
    mail_server.start()
    mail.deliver_due()
    assert mail_server.inbox == []
    deliver_now()
    assert mail_server.recipients == ["a@example.org"]


def test_a_passing_refusal_is_retried_for_a_while_and_a_lasting_one_is_not(db, mail_server, caplog):
    mail_server.refusals = {"busy@example.org": "451 Later", "gone@example.org": "550 No such user"}
    send("busy@example.org", "gone@example.org", "a@example.org")
    for _ in range(mail.MOST_ATTEMPTS + 1):
        deliver_now()
    assert list(Mail.objects.order_by("pk").values_list("status", "attempts")) == [
        ("failed", mail.MOST_ATTEMPTS),
        ("failed", 1),
        ("sent", 1),
    ]
    assert "550 No such user" in caplog.text


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
def test_mail_waits_for_the_right_password(db, mail_server, settings):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"right", handled=False)

    mail_server.stop()
    mail_server.start(authenticator=check, auth_required=True, auth_require_tls=False)
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "civiq", "wrong"
    send("a@example.org")
    deliver_now()
    assert "535" in Mail.objects.get(status="waiting").error
    settings.EMAIL_HOST_PASSWORD = "right"
    deliver_now()
    assert mail_server.recipients == ["a@example.org"]


def test_mail_whose_worker_died_is_sent_when_its_lease_ends(db, mail_server, monkeypatch):
    send("a@example.org")
    with monkeypatch.context() as patch:
        patch.setattr(mail, "_deliver", lambda claimed: None)
        mail.deliver_due()
    mail.deliver_due()
    assert mail_server.inbox == []
    later = timezone.now() + mail.LEASE
    monkeypatch.setattr(timezone, "now", lambda: later)
    mail.deliver_due()
    assert mail_server.recipients == ["a@example.org"]


def test_workers_that_see_the_same_mail_send_it_once(transactional_db, mail_server, monkeypatch):
    addresses = [f"{number}@example.org" for number in range(6)]
    send(*addresses)
    together, claim = threading.Barrier(2), mail._claim

    def claim_together(due):
        together.wait(10)
        return claim(due)

    def work():
        with closing(connection):
            mail.deliver_due()

    monkeypatch.setattr(mail, "_claim", claim_together)
    workers = [threading.Thread(target=work) for _ in range(2)]
    for act in (threading.Thread.start, threading.Thread.join):
        for worker in workers:
            act(worker)
    assert sorted(mail_server.recipients) == addresses


def test_with_no_server_mail_is_a_readable_file(db, settings, tmp_path):
    settings.EMAIL_BACKEND = "studies.mail.folder.Backend"
    settings.EMAIL_FILE_PATH = tmp_path / "mail"
    send("a@example.org", name="Zoë", words="é" * 2000)
    mail.deliver_due()
    (path,) = (tmp_path / "mail").iterdir()
    assert path.read_text() == f"To: a@example.org\nSubject: For Zoë\n\n{'é' * 2000}\n{LINK}\n"


def test_the_server_names_its_port_for_links(monkeypatch):
    monkeypatch.setenv("CIVIQ_LOCAL_URL", "")
    server.claim_port(server.LOOPBACK, port := free_port())
    assert os.environ["CIVIQ_LOCAL_URL"] == f"http://127.0.0.1:{port}"


@pytest.mark.slow
def test_the_real_servers_workers_send_mail(serve, tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    serve()
    folder = tmp_path / "home" / "mail"
    with closing(sqlite3.connect(tmp_path / "home" / "db.sqlite3")) as database, database:
        database.execute(
            'INSERT INTO studies_mail ("to", subject, body, created_at, status, attempts, due_at, '
            "error) VALUES ('a@example.org', 'Hi', 'Ho', datetime(), 'waiting', 0, datetime(), '')"
        )
    deadline = time.monotonic() + 30
    while not list(folder.glob("*")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(list(folder.glob("*"))) == 1
    assert str(folder) in (tmp_path / "server.log").read_text()


def read(**given):
    given = {"SMTP_HOST": "mail.example", "MAIL_FROM": "Data <d@example.org>"} | given
    return smtp.read({f"CIVIQ_{name}": value for name, value in given.items()})


@pytest.mark.parametrize(
    ("given", "port", "security"),
    [
        ({}, 587, "starttls"),
        ({"SMTP_PORT": "465"}, 465, "tls"),
        ({"SMTP_SECURITY": "TLS"}, 465, "tls"),
        ({"SMTP_HOST": "localhost", "MAIL_FROM": ""}, 25, "none"),
    ],
)
def test_only_this_machine_is_reached_unencrypted_by_default(given, port, security):
    assert (read(**given).port, read(**given).security) == (port, security)


@pytest.mark.parametrize(
    ("name", "value"),
    [("SMTP_HOST", "a:25"), ("SMTP_PORT", "x"), ("SMTP_SECURITY", "yes"), ("MAIL_FROM", "")],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(Refused, match=f"CIVIQ_{name}"):
        read(**{name: value})


def test_the_lead_sees_failed_mail_without_its_body_and_retries(client, study, staff, mail_server):
    mail_server.refusals = {f"{name}@example.org": "550 Full" for name in "abc"}
    send("a@example.org", "b@example.org", study=study)
    send("c@example.org", study=new_study("other"))
    mail.deliver_due()
    client.force_login(staff.lead)
    assert "2 mails that could not be sent" in client.get("/studies/harbour/").text
    page = client.get(PAGE).text
    assert "550 Full" in page
    assert "secret" not in page
    assert "c@example.org" not in page
    mail_server.refusals = {}
    for name in "aac":
        client.post(PAGE, {"mail": Mail.objects.get(to=f"{name}@example.org").pk})
        mail.deliver_due()
    assert mail_server.recipients == ["a@example.org"]
    client.post(PAGE)
    mail.deliver_due()
    assert mail_server.recipients == ["a@example.org", "b@example.org"]
    assert study.audit_trail.filter(action="mail.retried").count() == 2


def test_only_an_administrator_sees_all_mail(client, staff, count_queries):
    send("a@example.org")
    assert client.get("/mail/").url.startswith("/sign-in/")
    client.force_login(staff.lead)
    assert {client.get("/mail/").status_code, client.post("/mail/").status_code} == {403}
    client.force_login(staffing.add_administrator(username="root"))
    assert "a@example.org" in client.get("/mail/").text
    few = count_queries(client.get, "/mail/")
    send(*(f"{number}@example.org" for number in range(20)))
    assert count_queries(client.get, "/mail/") == few


def test_old_mail_is_forgotten_unless_it_still_waits(db):
    long_ago = timezone.now() - outbox.KEPT - timedelta(hours=1)
    for status in Mail.Status:
        Mail.objects.create(to="old", status=status, due_at=long_ago)
    Mail.objects.create(to="new", status="failed")
    outbox.forget_old_mail()
    assert set(Mail.objects.values_list("to", "status")) == {("old", "waiting"), ("new", "failed")}


def test_staff_find_where_to_set_their_address(client, staff):
    client.force_login(staff.governance)
    assert "Set your email address" in client.get("/studies/harbour/").text
    link = re.search(r'href="([^"]+)">Set your address', client.get("/password/").text)[1]
    assert 'type="email"' in client.get(link).text
    client.force_login(staff.lead)
    assert "No mail goes to governance, researcher." in client.get(PAGE).text
