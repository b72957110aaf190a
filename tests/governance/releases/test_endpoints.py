from uuid import uuid4

import pytest

from items.crossgroup import tasks
from items.drafting import runs
from items.drafting.orders import Order
from llms import approvals
from llms.budget import Budget
from studies.errors import Refused
from tests.scoring.runs.site import approve, endpoint, server, work  # noqa: F401


def test_after_a_release_editors_quote_the_bank_only_to_approved_endpoints(
    release,
    study,
    staff,
    endpoint,  # noqa: F811
    server,  # noqa: F811
):
    def draft(kind):
        asked = {"endpoint": endpoint, "budget": Budget(), "nonce": uuid4()}
        return runs.start(study=study, order=Order(kind), by=staff.editor, **asked).job

    def compare():
        item = study.items.first()
        return tasks.start(study=study, endpoint_id=endpoint.pk, item=item, by=staff.editor)

    for start in (compare, lambda: draft("dilemma"), lambda: draft("story")):
        with pytest.raises(Refused, match="lacks governance’s approval"):
            start()
    from_sources = draft("value")
    approve(endpoint, study)
    waiting = [compare(), draft("dilemma")]
    approvals.revoke(study=study, endpoint=endpoint, by=staff.governance)
    work()
    statuses = [study.jobs.get(pk=job.pk).status for job in (from_sources, *waiting)]
    assert (statuses, server.bodies) == (["done", "failed", "failed"], [])
