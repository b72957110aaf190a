"""A release after another weighting."""

import json
from dataclasses import replace

import numpy as np
import pytest

from governance.releases import composition, decisions
from surveys.respondent.withdrawal import withdraw
from tests.governance.fixtures import add_people, lines, propose_release, publish_release
from weighting.runs.choices import Choices

EVEN = [["age", "Under 40", "0.6"], ["age", "40 or over", "0.4"]]
CORRECTED = Choices(targets=EVEN, subgroups=["age"])


def exact(release):
    found = map(json.loads, (release.run.folder / "dataset.jsonl").read_text().splitlines())
    return {each["item_id"]: each["shares"] for each in found}


def test_a_wrong_weighting_is_corrected_in_the_figures_and_on_the_card(release, study, staff):
    decisions.withdraw(release=release, reason="The targets were wrong.", by=staff.governance)
    second = publish_release(study, staff, choices=CORRECTED)
    shares = {each["item_id"]: each["shares"] for each in lines(second)}
    assert shares == {i: [round(share, 2) for share in own] for i, own in exact(second).items()}
    assert shares != {each["item_id"]: each["shares"] for each in lines(release)}
    assert {c["figures_from"] for each in lines(second) for c in (each, *each["subgroups"])} == {2}
    assert second.card["people"]["weights"] == [0.6, 1.8]
    assert second.card["margins"][0]["levels"][0] == {
        "level": "Under 40",
        "population": 60,
        "sample": 33,
        "weighted": 60,
    }


def test_a_correction_that_would_show_one_withdrawal_waits_for_more_people(
    release, study, staff, people, link
):
    withdraw(study=study, key=people[0].pk)
    with pytest.raises(AssertionError, match="so all are hidden"):
        propose_release(study, staff, choices=CORRECTED)
    add_people(link, 60, seed=1)
    assert {
        each["figures_from"] for each in lines(publish_release(study, staff, choices=CORRECTED))
    } == {2}


def test_the_card_says_which_figures_come_from_which_release(release, study, staff, link):
    add_people(link, 40, seed=1, age="Under 40")
    second = publish_release(study, staff)
    assert [(part["version"], part["cells"]) for part in second.card["fieldwork"]] == [
        (2, 24),
        (1, 12),
    ]
    card = (second.folder / "data-card.html").read_text()
    assert "12 figures repeated from release 1" in card


def test_the_weights_that_are_compared_are_those_behind_kornats_shares(
    study, staff, covenant, people
):
    for person in people[1:40:3]:
        person.answers.filter(item__code="V0").delete()
    release = propose_release(study, staff, choices=replace(CORRECTED, method="kornat"))
    found = composition.basis_of(release.run).people
    rows, weights = found.answering(0)
    said = {f"r-{a.respondent_id:016x}": a.value for a in study.items.get(code="V0").answers.all()}
    options = [said[each] - 1 for each in found.ids[rows]]
    assert np.bincount(options, weights, 5) / weights.sum() == pytest.approx(exact(release)["V0"])
