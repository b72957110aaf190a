"""Only wordings and translations that stand approved are released."""

from dataclasses import replace

import pytest

from governance.releases import decisions as release_decisions
from items.review import decisions, lead_actions
from items.translations import languages, services
from studies.errors import Refused
from tests.governance.fixtures import lines, propose_last_run, propose_release


def reject(item, staff):
    lead_actions.retire(item=item, reason="It misleads.", by=staff.lead)


def send_back(item, staff):
    lead_actions.recall(
        revision=item.revision, evidence="Nobody understood it.", by=staff.researcher
    )


def approve_change(item, staff, **change):
    wording = replace(item.revision.wording, **change)
    item = decisions.revise(revision=item.revision, wording=wording, by=staff.editor)
    for editor in (staff.editor2, staff.expert):
        decisions.approve(revision=item.revision, by=editor)


def reword(item, staff):
    approve_change(item, staff, text="What is the fact really?")


def correct_key(item, staff):
    approve_change(item, staff, answer=3)


def translate(item, staff, text, seen=0):
    words = services.Words(text, tuple(f"{option} (es)" for option in item.revision.options))
    return services.write(
        revision=item.revision, language="es", words=words, seen=seen, by=staff.editor
    )


CHANGES = {"K0": reject, "K1": send_back, "K2": reword, "K3": correct_key}


def test_an_item_that_lost_its_approval_after_the_run_is_left_out(release, study, staff):
    for code, change in CHANGES.items():
        change(study.items.get(code=code), staff)
    second = propose_last_run(study, staff)
    assert {each["item_id"] for each in lines(second) if each["kind"] == "knowledge"} == {
        "K4",
        "K5",
    }
    lists = {name: sorted(ids) for name, _, ids in second.changes["lists"]}
    assert lists["Removed"] == list(CHANGES)
    assert lists["Left out of the run, as no longer approved in that wording"] == list(CHANGES)
    assert second.card["contents"]["items"] == 8


def test_an_item_that_loses_its_approval_after_the_proposal_stops_publication(
    study, staff, covenant, people
):
    proposed = propose_release(study, staff)
    for code, change in CHANGES.items():
        change(study.items.get(code=code), staff)
        with pytest.raises(Refused, match=f"'{code}'.* is no longer the approved one"):
            release_decisions.publish(release=proposed, by=staff.governance)


def test_a_translation_that_is_corrected_after_the_proposal_stops_publication(
    study, staff, covenant, people
):
    languages.offer(study=study, code="es", is_offered=True, by=staff.lead)
    study.refresh_from_db()
    item, other = study.items.get(code="V0"), study.items.get(code="V1")
    services.approve(translation=translate(item, staff, "Mal."), by=staff.editor2)
    proposed = propose_release(study, staff)
    services.approve(translation=translate(other, staff, "Otro."), by=staff.editor2)
    correction = translate(item, staff, "Bien.", seen=1)
    assert release_decisions.obstacle(proposed) == ""
    services.approve(translation=correction, by=staff.editor2)
    with pytest.raises(Refused, match=r"'V0' .* a translation is no longer"):
        release_decisions.publish(release=proposed, by=staff.governance)
    release_decisions.decline(release=proposed, reason="A translation.", by=staff.governance)
    assert lines(propose_last_run(study, staff))[0]["translations"][0]["text"] == "Bien."
