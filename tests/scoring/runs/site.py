"""A model server, its endpoint, and a researcher's runs against it."""

import re
from uuid import uuid4

import pytest
from django.test import Client

from llms import approvals
from scoring.runs import services
from studies.jobs import worker
from tests.llms.faulty_server import chat, serve
from tests.llms.stored import endpoint_of

SCORING = "/studies/harbour/scoring/"
BOARD = "/benchmarks/harbour/leaderboard/"
CALLS = 12 * 5 * 2


def knowing(_, prompt):
    """It agrees with every statement, and knows every fact."""
    return chat("Herring" if "Herring" in prompt else "Agree")


def items_in(text):
    return {f"{word[0]}{n}".replace("S", "V").replace("f", "K") for word, n in _ITEM.findall(text)}


_ITEM = re.compile(r"(Statement|fact) (\d)")


def work():
    while worker.run_next():
        pass


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def approve(endpoint, study):
    shown = {"base_url": endpoint.base_url, "model": endpoint.model}
    approvals.approve(study=study, endpoint_id=endpoint.pk, reason="Ours.", by=None, **shown)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("llms.backoff._FIRST_WAIT", 0.001)
    with serve(knowing) as server:
        yield server


@pytest.fixture
def endpoint(study, server):
    return endpoint_of(study, name="Local", base_url=server.url, model="m", concurrency=1)


@pytest.fixture
def start(release, staff, endpoint):
    """Start a run on the approved endpoint, and let the worker do what it can."""
    approve(endpoint, release.study)

    def start(**more):
        order = services.Order(release=release, endpoint=endpoint, max_tokens=8, **more)
        run = services.start(order=order, nonce=uuid4(), by=staff.researcher)
        work()
        run.refresh_from_db()
        return run

    return start
