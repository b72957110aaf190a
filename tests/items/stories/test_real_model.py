"""Each of the three instruments, drafted by the real model server."""

import pytest

from items.stories.flags import standing_of
from tests.items.drafting.single import draft_one
from tests.llms.stored import endpoint_of


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["prompt", "dilemma", "story"])
def test_a_small_model_carries_one_item_to_review(study, staff, weigh, model_server, kind):
    weigh()
    endpoint = endpoint_of(study, name="Smol", base_url=model_server, model="smol")
    item = draft_one(kind, study=study, endpoint=endpoint, by=staff.editor)
    print(item.revision.wording, *study.drafting_runs.values("calls", "tokens", "faults"))
    assert (item.kind, item.status) == (kind, "draft")
    assert item.rules.fault_of(item.revision.wording) == ""
    if standing := standing_of(item):
        assert (standing.is_flagged, standing.finished_by) == (True, {"smol"})
