"""An endpoint and its key are for the studies that an administrator names."""

from importlib import import_module
from uuid import uuid4

import pytest
from django.apps import apps

from items.crossgroup import tasks as cross_group
from items.drafting import runs as drafting
from items.drafting.orders import Order
from llms import approvals
from llms.budget import Budget
from llms.models import StoredEndpoint
from scoring.codebooks import services
from scoring.runs import services as run_services
from studies.accounts import staff as staffing
from studies.errors import Refused
from tests.civiq.api.callers import Script
from tests.fixtures.study import new_study
from tests.llms.stored import endpoint_of
from tests.scoring.runs.site import approve, server, signed_in, work  # noqa: F401


@pytest.fixture
def costly(study, server):  # noqa: F811
    return endpoint_of(study, name="Costly", base_url=server.url, model="m")


def ways_to_use(endpoint, release, staff):
    study, by = release.study, staff.researcher
    order = run_services.Order(release=release, endpoint=endpoint, is_sample=True, max_tokens=9)
    draft = {"order": Order("dilemma"), "budget": Budget(), "nonce": uuid4(), "by": staff.editor}
    item = study.items.first()
    return [
        lambda: cross_group.start(study=study, endpoint_id=endpoint.pk, item=item, by=staff.editor),
        lambda: drafting.start(study=study, endpoint=endpoint, **draft).job,
        lambda: run_services.start(order=order, nonce=uuid4(), by=by).job,
        lambda: services.start(release=release, embedding="spelling", endpoint=endpoint, by=by),
    ]


def test_a_study_that_is_not_named_cannot_see_or_use_an_endpoint_even_by_a_queued_job(
    study,
    staff,
    release,
    costly,
    server,  # noqa: F811
):
    pages = {
        study.items.last().get_absolute_url(): staff.editor,
        "/studies/harbour/items/draft/": staff.editor,
        "/studies/harbour/scoring/new/": staff.researcher,
        "/studies/harbour/governance/endpoints/": staff.governance,
    }

    def offered():
        return ["Costly" in signed_in(user).get(path).text for path, user in pages.items()]

    approve(costly, study)
    queued = [start() for start in ways_to_use(costly, release, staff)]
    assert all(offered())
    form = {"name": "Costly", "base_url": server.url, "model": "m", "concurrency": 4}
    administrator, other = staffing.add_administrator(username="root"), new_study("other")
    signed_in(administrator).post(f"/endpoints/{costly.pk}/", form | {"studies": other.pk})

    assert not any(offered())
    work()
    for job in queued:
        job.refresh_from_db()
        assert "not for this study" in job.message, job
    for start in ways_to_use(costly, release, staff):
        with pytest.raises(Refused, match="not for this study"):
            start()
    asked = {"release": 1, "endpoint": "Costly", "is_sample": True}
    Script(staff.researcher).call("/api/v1/studies/harbour/scoring-runs/", asked, expect=400)
    assert server.bodies == []
    assert study.audit_trail.filter(action="endpoint.removed").count() == 1
    assert other.audit_trail.get(action="endpoint.added").detail["base_url"] == server.url


def test_governance_cannot_approve_another_studys_endpoint(costly):
    shown = {"endpoint_id": costly.pk, "base_url": costly.base_url, "model": "m"}
    with pytest.raises(Refused):
        approvals.approve(study=new_study("other"), reason="Ours.", by=None, **shown)


def test_the_upgrade_gives_an_endpoint_to_the_studies_that_used_it(study, costly):
    other, idle = new_study("other"), StoredEndpoint.objects.create(name="Idle")
    new_study("third")
    approve(costly, study)
    cross_group.prompt_across_groups.start(study=other, by=None, endpoint_id=costly.pk)
    costly.studies.clear()
    import_module("llms.migrations.0002_endpoint_studies").name_studies(apps, None)
    assert (set(costly.studies.all()), idle.studies.count()) == ({study, other}, 0)
