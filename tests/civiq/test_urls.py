"""Every address has a stated rule, and gives each kind of visitor only what that rule allows."""

import io
import re
import zipfile
from collections import defaultdict
from contextlib import suppress
from copy import copy
from datetime import date
from functools import cache
from http.cookies import SimpleCookie
from itertools import product
from uuid import uuid4

import pandas as pd
import pytest
from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.http import Http404
from django.test import Client
from django.urls import URLResolver, get_resolver

from governance.grants import services
from governance.grants.models import Grant
from governance.releases.models import CONTROLLED, PUBLIC
from governance.releases.records import read_lines
from scoring.leaderboard.services import publish
from scoring.uploads.services import receive
from studies import access
from studies.access import roles_of
from studies.accounts import staff as staffing
from studies.accounts import tokens
from studies.accounts.second_factor import devices
from studies.models import Role
from surveys.keys import exported_id
from tests.civiq.api.callers import Script
from tests.fixtures.study import new_study
from tests.fixtures.visitors import once_a_visitor
from tests.governance.applicants import Person, applicant, approve, board, submit, unhurried  # noqa: F401
from tests.scoring.runs.site import endpoint, server, start, work  # noqa: F401

RELEASE = "/benchmarks/<slug:study>/releases/<int:version>/"
UPLOADS = "/benchmarks/<slug:study>/leaderboard/<int:version>/uploads/"
UNDER_A_GRANT = {
    f"{RELEASE}controlled/<name>",
    "/api/v1/studies/<slug:study>/releases/<int:version>/files/<str:name>",
    f"{UPLOADS}prompts.csv",
    f"{UPLOADS}inspect-task.zip",
}
# A job has its kind's rule too, and a release's file that of its tier.
HAS_RULE_OF_ITS_OWN = re.compile("<int:job_id>|<int:release_id>/files/|/staff-files/")


def routes(patterns=None, prefix="/"):
    """The API's module has the pages' addresses too."""
    everything = get_resolver(settings.CIVIQ_API_URLCONF).url_patterns
    for pattern in everything if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern).lstrip("^"), pattern.callback


def rules_of(view):
    """A page states one rule, and a route of the API one for each method that it takes."""
    return getattr(view, "rules", None) or dict.fromkeys(("get", "post"), view.rule)


def addresses(route, rows):
    """The route with the study's real rows in it, or with 1 where the study has none."""
    pieces = re.split(r"<(?:\w+:)?(\w+)>", route)
    choices = [rows.get(piece, [1]) if n % 2 else [piece] for n, piece in enumerate(pieces)]
    return ["".join(map(str, chosen)) for chosen in product(*choices)]


def text_of(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    if body.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(body)).to_json()
    if body.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(body))
        body = b"".join(map(archive.read, archive.namelist()))
    return body.decode(errors="replace")


def try_out(client, method, address):
    """Nothing that one request does, not even signing out, changes the next."""
    cookies = SimpleCookie(client.cookies)
    with transaction.atomic():
        response = getattr(client, method)(address)
        text = text_of(response)
        transaction.set_rollback(True)
    client.cookies = cookies
    return response, text


@pytest.fixture
def hurried(settings, monkeypatch, caplog, counted_once):
    """Look each visitor and address up once. Requests are rolled back, so the answers stand."""
    enter = access.enter

    @once_a_visitor
    def entered(request, slug):
        with suppress(Http404):
            enter(request, slug)
            return request.study, request.roles

    def enter_again(request, slug):
        if not (found := entered(request, slug)):
            raise Http404
        request.study, request.roles = found

    monkeypatch.setattr(access, "enter", enter_again)
    monkeypatch.setattr(URLResolver, "resolve", cache(URLResolver.resolve))
    monkeypatch.setattr("django.test.client.store_rendered_templates", lambda *_, **__: None)
    settings.SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
    account = cache(ModelBackend().get_user)
    monkeypatch.setattr(ModelBackend, "get_user", lambda _, pk: copy(account(pk)))
    monkeypatch.setattr(devices, "is_on", cache(devices.is_on))
    caplog.set_level("ERROR", "django.request")  # Thousands of refusals would each be logged.


@pytest.fixture
def applicants(hurried, release, board, start):  # noqa: F811
    """One in each state. All who were approved uploaded replies while their grant stood."""
    names = ("pending", "holder", "expired", "suspended", "revoked")
    people = {name: applicant(f"{name}@example.org") for name in names}
    publish(run=start(), by=None)
    for name, person in people.items():
        application = submit(person, release)
        if name != "pending":
            approve(application, board)
            file = SimpleUploadedFile("r.csv", b"item_id,reply\nV0,Agree\nK0,Cod\n")
            run = receive(release=release, model=name, file=file, nonce=uuid4(), by=person.user)
            work()
            run.refresh_from_db()
            publish(run=run, by=None)
    grants = {name: Grant.objects.filter(holder=person.user) for name, person in people.items()}
    grants["expired"].update(expires_on=date(2020, 1, 1))
    grants["suspended"].update(report_due_on=date(2020, 1, 1))
    services.revoke(grant=grants["revoked"].get(), reason="Misuse.", by=board[0])
    return people


def test_every_address_states_its_rule():
    for route, view in routes():
        is_for_staff = route.startswith(("/studies/", "/api/v1/studies/<"))
        for rule in rules_of(view).values():
            assert (rule is not None) == (is_for_staff and route not in UNDER_A_GRANT), route


@pytest.mark.sweep
def test_every_visitor_gets_only_what_is_theirs(study, staff, release, people, applicants):
    stranger = staffing.add(study=new_study("other"), username="o", roles=Role, by=None)
    visitors = {name: Person(user) for name, user in vars(staff).items() if name != "editor2"}
    visitors |= applicants | {"other study": Person(stranger)}
    for person in visitors.values():
        person.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(name='t', by=person.user)}"
    held = {name: roles_of(person.user, study) for name, person in visitors.items()}
    visitors["nobody"] = Client()

    records = read_lines(release.folder / "dataset.jsonl")
    hidden = [record for record in records if record["item_id"] not in release.sample]
    assert 0 < len(hidden) < len(records)
    controlled = re.compile("|".join(re.escape(each["text"]) for each in hidden))
    respondents = {str(spelled) for p in people for spelled in (p.pk, exported_id(p.pk))}
    holder = applicants["holder"].user
    rows = {
        "study": ["harbour"],
        "link": ["harbour"],
        "release_id": [release.pk],
        "token": [release.sample[0], hidden[0]["item_id"]],
        "run_id": [study.weighting_runs.get().number],
        "job_id": [release.job_id],
        "item_id": [study.items.get(code=hidden[0]["item_id"]).pk],
        "application_id": [holder.applications.get().pk],
        "request_id": [holder.applications.get().pk],
        "grant_id": [holder.grants.get().pk],
        "name": ["weights.csv", "dataset.jsonl"],
    }
    in_public = {
        "number": list(study.scoring_runs.values_list("number", flat=True)),
        "name": [*PUBLIC, *CONTROLLED, "weights.csv", "calls.jsonl", "..%2Fdataset.jsonl"],
    }

    with_items, with_rows, csv_by_token = defaultdict(set), set(), set()
    for method, (route, view) in product(("get", "post"), routes()):
        rule, takes_token = rules_of(view).get(method), hasattr(view, "rules")
        for address, (name, client) in product(
            addresses(route, rows if any(rules_of(view).values()) else rows | in_public),
            visitors.items(),
        ):
            response, text = try_out(client, method, address)
            roles, status, where = held.get(name), response.status_code, (name, method, address)
            assert status < 500, where
            if "%2F" in address:
                assert status == 404, where
            elif method not in rules_of(view):
                assert status == 405, where
            elif takes_token and roles is None:
                assert status == 401, where
            elif rule and roles is None:
                assert response.url.startswith("/sign-in/"), where
            elif rule and not roles:
                assert status == 404, where
            elif rule and not rule.admits(roles):
                assert status == 403, where
            elif rule and not HAS_RULE_OF_ITS_OWN.search(route):
                assert status != 403, where
            if controlled.search(text) and not (rule and rule.admits(roles or set())):
                with_items[name].add(route)
            if respondents.intersection(re.findall(r"r-[0-9a-f]{16}|\d{12,}", text)):
                with_rows.add((name, bool(rule)))
            if "csv" in response.get("Content-Type", "") + response.get("Content-Disposition", ""):
                # Excel needs one byte order mark, and a program that uses the API none.
                assert len(text) - len(text.lstrip("\ufeff")) == (not takes_token), where
                csv_by_token.add(takes_token)
    assert csv_by_token == {True, False}
    assert with_items == {"holder": UNDER_A_GRANT}
    assert with_rows == {("researcher", True)}


def test_another_studys_item_is_out_of_reach_through_ones_own(client, link):
    item = link.study.items.first()
    stranger = staffing.add(study=new_study("other"), username="o", roles=Role, by=None)
    client.force_login(stranger)
    assert client.get(f"/studies/other/items/{item.pk}/").status_code == 404
    Script(stranger).call(f"/api/v1/studies/other/items/{item.pk}/", expect=404)
