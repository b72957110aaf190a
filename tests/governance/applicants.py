"""Applicants who act through the real pages, and the mail that they and the staff get."""

import re
import shutil
from datetime import timedelta
from uuid import uuid4

import pytest
from django.test import Client
from django.utils import timezone

from governance.applications import votes
from governance.covenant import services
from governance.covenant.terms import Terms
from governance.releases import checksums
from governance.releases.models import CONTROLLED, folder_of
from governance.releases.models import PUBLIC as PUBLIC_FILES
from studies import ratelimit
from studies.accounts import staff as staffing
from studies.models import Mail, Role, User

PUBLIC = "/benchmarks/harbour/"
APPLY = f"{PUBLIC}access/"
GOVERNANCE = "/studies/harbour/governance/"
PASSWORD = "three herring boats"
STATEMENT = {
    "title": "Checking a tide assistant",
    "affiliation": "Quay College",
    "summary": "We test a chatbot for skippers.",
    "intended_use": "Score three models.",
    "safeguards": "One locked laptop.",
    "community_benefit": "A talk at the fish market.",
}


class Person(Client):
    """Somebody who is signed in."""

    def __init__(self, user):
        super().__init__()
        self.user = user
        self.force_login(user)


def applicant(address):
    return Person(User.objects.create_user(address, address, PASSWORD))


def offer(study):
    """A published release with stand-in files: building a real one for each rule would be slow."""
    version = study.releases.count() + 1
    job = study.jobs.create(kind="release", status="done")
    folder = folder_of(job)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in PUBLIC_FILES | CONTROLLED:
        (folder / name).write_text(f"{name} of release {version}")
    run = study.weighting_runs.create(
        job=job, number=version, choices={}, exclusions={}, summary={}
    )
    return study.releases.create(
        version=version,
        status="published",
        run=run,
        job=job,
        covenant=study.covenants.latest(),
        files=checksums.seal(folder),
        canary=uuid4(),
        card={},
        changes={},
        sample=[],
    )


def signature(covenant):
    ticks = {f"use_{n + 1}": "on" for n in range(len(covenant.forbidden_uses))}
    return {"version": covenant.version, **ticks, "agrees": "on", "name": "Ada Marsh"}


def filled_in(release, **changed):
    """The request form. A field that is given as None is left out."""
    signed = signature(release.study.covenants.latest())
    fields = {**STATEMENT, **signed, "releases": release.pk, "nonce": uuid4(), **changed}
    return {name: value for name, value in fields.items() if value is not None}


def submit(person, release, at=APPLY, **changed):
    assert person.post(at, filled_in(release, **changed)).status_code == 302
    return person.user.applications.latest("pk")


def approve(application, board):
    for voter in board[:2]:
        votes.vote(submission=application.latest, approves=True, reason="Sound.", by=voter)
    application.refresh_from_db()
    return application.grant


def amend_covenant(study):
    old = study.covenants.latest()
    terms = Terms(old.text, (*old.forbidden_uses, "Smuggling"), old.agreement)
    return services.publish(study=study, terms=terms, changes="No smuggling.", by=None)


def take_mail(address):
    """What was queued for an address since the last call."""
    queued = Mail.objects.filter(to=address).order_by("pk")
    found = list(queued)
    queued.delete()
    return found


def subjects(address):
    return [mail.subject.partition(":")[0] for mail in take_mail(address)]


def link_in(text):
    return re.search(r"https?://[^/\s]+(/\S*)", text)[1]


def actions(study, start):
    entries = study.audit_trail.filter(action__startswith=start).order_by("pk")
    return list(entries.values_list("action", flat=True))


@pytest.fixture
def unhurried(monkeypatch):
    """A whole allowance of guesses, which does not refill while the test runs."""
    monkeypatch.setattr(ratelimit, "monotonic", lambda: 1000.0)
    monkeypatch.setattr(ratelimit, "_whole_at", [0.0] * ratelimit.BUCKETS)


@pytest.fixture
def pass_days(monkeypatch):
    """Move the date on. Sessions go by the time, and so stay valid."""

    def move(days):
        today = timezone.localdate() + timedelta(days=days)
        monkeypatch.setattr(timezone, "localdate", lambda **_: today)

    return move


@pytest.fixture
def board(study, staff, unhurried):
    """Three people with the governance role, and addresses."""
    names = ("governance", "second", "third")
    people = [
        staffing.add(study=study, username=n, roles=[Role.GOVERNANCE], by=None) for n in names
    ]
    for person in people:
        person.email = f"{person.username}@example.org"
        person.save()
    return people


@pytest.fixture
def ada(db, unhurried):
    return applicant("ada@example.org")


@pytest.fixture
def offered(study, covenant):
    return offer(study)


@pytest.fixture
def application(offered, board, ada):
    return submit(ada, offered)


@pytest.fixture
def grant(application, board):
    granted = approve(application, board)
    Mail.objects.all().delete()
    return granted
