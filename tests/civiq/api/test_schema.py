"""The schema against the routes, the manual, and what schemathesis makes of it."""

import re
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.strategies import one_of
from schemathesis import GenerationMode
from schemathesis.specs.openapi import checks

from studies.accounts import staff as staffing
from studies.models import Role
from tests.civiq.api.callers import OWN, Script
from tests.fixtures.study import new_study
from tests.governance.applicants import applicant, submit

SCHEMA = "/api/v1/schema/"
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def roles_in(text):
    named = {role for role in Role.values if role in text.lower()}
    return set(Role.values) - named if text.startswith(("Any role", "Any but")) else named


def test_the_schema_is_valid_and_the_manual_has_each_route_with_its_roles(client):
    schema = client.get(SCHEMA).json()
    validate_schema(schema)
    assert not GENERATOR_STATS
    manual = (Path(__file__).parents[3] / "docs" / "reference" / "api.md").read_text()
    rows = re.findall(r"^\| (GET|POST) `(\S+)` \| ([^|]+)", manual, re.MULTILINE)
    assert {(method, address): roles_in(said) for method, address, said in rows} == {
        (method.upper(), re.sub(r"^/api/v1/(studies/\{study\}/(?=.))?", "", address)): roles_in(
            stated["description"].rpartition("It needs")[2]
        )
        for address, methods in schema["paths"].items()
        for method, stated in methods.items()
    }


@pytest.fixture
def site(busy):
    """The site as a WSGI application that leaves the test's transaction open."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def real_values(operation, busy):
    """By name, what takes a generated request past a 404 or an unknown choice."""
    address = operation.path
    return {
        "study": "harbour",
        "item_id": busy.draft.pk,
        "job_id": busy.run.job_id,
        "request_id": (busy.own if "account" in address else busy.queued).pk,
        "version": 2 if address.endswith("publish/") else 1,
        "name": "dataset.jsonl",
        "submission": busy.queued.latest_id,
        "checksum": busy.proposed.digest,
        "endpoint": "Local",
        "releases": [1],
        "renounces": ["Surveillance", "Credit scoring"],
        "agrees": True,
        "kind": "value",
        **dict.fromkeys(["number", "revision", "run", "release", "covenant"], 1),
    }


def fuzz(site, busy, examples):
    """The statuses that each operation gave. No request changes what the next one meets."""
    schema = schemathesis.openapi.from_wsgi(SCHEMA, site)
    schema.config.generation.update(with_security_parameters=False)
    headers = {"Authorization": f"Bearer {Script(busy.owner).secret}"}
    bodies = [
        each
        for name, each in schema.raw_schema["components"]["schemas"].items()
        if name.endswith("Request")
    ]
    required = {name for body in bodies for name in body["required"]}
    statuses, turns = defaultdict(Counter), count()

    def send(case):
        real = real_values(case.operation, busy)
        turn = next(turns) % 4  # Each turn lets the request go further than the one before.
        if turn >= 1:
            case.path_parameters = {name: real[name] for name in case.path_parameters}
        if turn >= 2 and isinstance(case.body, dict):
            case.body = {name: real.get(name, said) for name, said in case.body.items()}
        if turn == 3 and isinstance(case.body, dict):
            case.body = {name: said for name, said in case.body.items() if name in required}
        with transaction.atomic():
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        case.validate_response(response, checks=CHECKS)
        statuses[case.operation.label][response.status_code] += 1

    hurried = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    for found in schema.get_all_operations():
        cases = one_of(found.ok().as_strategy(generation_mode=mode) for mode in GenerationMode)
        seed(1)(hurried(given(cases)(lambda case: send(case))))()
    return statuses


@pytest.mark.parametrize("examples", [12, pytest.param(200, marks=pytest.mark.slow)])
def test_schemathesis_finds_no_server_error_and_no_reply_off_the_schema(
    site, busy, examples, caplog
):
    caplog.set_level("ERROR", "django.request")
    statuses = fuzz(site, busy, examples)
    print("Replies by status:", sum(statuses.values(), Counter()))
    # A dozen bodies may all be refused by a form; some of hundreds reach the function behind it.
    shallow = {401, 403, 404} | ({400} if examples > 100 else set())
    assert [label for label, seen in statuses.items() if seen.keys() <= shallow] == []


def test_a_list_takes_as_many_queries_for_one_row_as_for_all(
    study, staff, release, busy, start, count_queries
):
    start(is_sample=True)
    submit(applicant("third@example.org"), release)
    staffing.add(study=new_study("other"), username=str(busy.owner), roles=["lead"], by=None)
    script = Script(busy.owner)
    in_study = ("items", "jobs", "weighting-runs", "releases", "access-requests", "scoring-runs")
    reviews = f"items/{study.items.first().pk}/reviews"
    for address in (*(f"{name}/" for name in (*in_study, reviews)), "/api/v1/studies/", OWN):
        assert len(script.call(address)["results"]) > 1, address
        assert count_queries(script.call, address) == count_queries(
            script.call, f"{address}?limit=1"
        )
