"""Scripts that hold a token, and a study in which every route has a row to reach."""

from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.test import Client

from studies.accounts import staff as staffing
from studies.accounts import tokens
from studies.models import Role
from surveys.dashboard import tasks
from surveys.models import Respondent
from tests.fixtures.study import value_row
from tests.governance.applicants import applicant, approve, submit
from tests.governance.fixtures import propose_release

STUDY = "/api/v1/studies/harbour/"
OWN = "/api/v1/account/access-requests/"


class Script(Client):
    def __init__(self, user, **more):
        self.secret = tokens.create(name=uuid4().hex, by=user, **more)
        super().__init__(headers={"Authorization": f"Bearer {self.secret}"})

    def call(self, address, body=None, expect=None):
        """GET, or POST if there is a body. An address without a leading slash is the study's."""
        address = address if address.startswith(("/", "http")) else STUDY + address
        if body is None:
            reply = self.get(address)
        else:
            reply = self.post(address, body, content_type="application/json")
        assert reply.status_code in ([expect] if expect else [200, 201, 202]), reply.text
        return reply.json()

    def twice(self, address, body):
        """As when a reply is lost, and the request is sent again."""
        first = self.call(address, body)
        assert self.call(address, body) == first
        return first


@pytest.fixture
def busy(study, staff, release, board, start, add_items):
    """`owner` has every role, a grant and an open request."""
    owner, other = applicant("owner@example.org"), applicant("other@example.org")
    staffing.add(study=study, username="owner@example.org", roles=Role, by=None)
    approve(submit(owner, release), board)
    study.respondents.update(place=Respondent.Place.HELD)
    tasks.refresh(study)
    return SimpleNamespace(
        owner=owner.user,
        own=submit(owner, release),
        queued=submit(other, release),
        run=start(),
        proposed=propose_release(study, staff),
        draft=add_items(value_row("D1"))[0],
    )
