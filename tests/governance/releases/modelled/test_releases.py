"""Releases of runs that have modelled shares."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from governance.releases import decisions
from governance.releases.modelled import fit
from governance.releases.modelled.totals import Totals
from governance.releases.proposals import Proposal
from studies import closing
from studies.errors import Refused
from studies.models import Study
from surveys.groups.approvals import decide
from surveys.groups.definition import Definition
from surveys.groups.services import Plan, add_group, edit_group
from surveys.models import Answer
from surveys.respondent.withdrawal import withdraw
from tests.governance.fixtures import (
    add_people,
    finish,
    lines,
    propose_last_run,
    propose_release,
    publish_release,
)
from weighting.dataset import read_dataset
from weighting.runs import storage
from weighting.runs.choices import Choices
from weighting.runs.tasks import weigh_study

EVERYONE, OLDER, FISHING = ("all", "all"), ("age", "40 or over"), ("trade", "Fishing")
CREWS = Definition("Older crews", {"age": ["40 or over"], "trade": ["Fishing"]}, "all")


def agreeing(item, rng):
    order = list(range(1, len(item.approved_revision.options) + 1))
    usual = 4 - int(item.code[-1]) % 2  # The same answer throughout would be flagged.
    return {"order": order, "value": usual if rng.random() < 0.8 else rng.randint(1, 4)}


@pytest.fixture
def crews(link, people, covenant, replayed):
    """Ninety more people, who fish and mostly agree. Sixty of them are 40 or over."""
    return replayed(_add_crews, link, link.study)


def _add_crews(link, _):
    return add_people(link, 90, seed=1, say=agreeing, trade="Fishing")


def figures(record):
    return {(cell["variable"], cell["level"]): cell for cell in record["modelled"]}


def sources(release):
    return {r["item_id"]: {cell["figures_from"] for cell in r["modelled"]} for r in lines(release)}


def test_every_group_of_fifty_has_marked_figures_in_every_file(study, staff, link, crews, client):
    import mlcroissant

    add_people(link, 3, seed=2, age="", trade="Other")
    Answer.objects.filter(respondent__in=crews[1:], item__code="V0").delete()
    Answer.objects.filter(item__code="V1").exclude(respondent__in=crews[:29]).delete()
    release = publish_release(study, staff, sample_percent=50)
    records = {record["item_id"]: record for record in lines(release)}
    assert (records["V1"]["shares"], records.pop("V1")["modelled"]) == (None, [])
    for record in records.values():
        assert list(figures(record)) == [EVERYONE, ("age", "Under 40"), OLDER, FISHING]
        assert (record["format_version"], record["ground_truth"]) == (1, "measured")
    found = figures(records["V2"])
    assert found[FISHING]["low"][3] > found[EVERYONE]["shares"][3]
    # One of the group answered this item. Its cell has the same fields as any other, and no count.
    assert list(figures(records["V0"])[FISHING]) == [
        *("variable", "level", "shares", "low", "high", "shared_error", "figures_from")
    ]
    assert len(read_dataset(release.folder / "dataset.jsonl")) == 12

    table = pd.read_parquet(release.folder / "dataset.parquet").set_index("item_id")
    assert table["modelled"]["V2"][3]["shares"].tolist() == found[FISHING]["shares"]
    described = mlcroissant.Dataset(release.folder / "croissant.json")
    assert not described.metadata.issues.report()
    row = next(iter(described.records("sample")))
    assert [cell["sample/modelled/shares"] for cell in row["sample/modelled"]] == [
        pytest.approx(cell["shares"]) for cell in lines(release, "sample.jsonl")[0]["modelled"]
    ]

    card = release.card["modelled"]
    assert (card["items"], card["too_small"]) == (11, ["trade: Other"])
    assert card["groups"][3]["name"] == "trade: Fishing"
    assert card["groups"][3]["differs"]
    assert release.card["dif_audit"] == {"items": 6, "unaudited": 6, "needed": 500}
    page = client.get(release.public_url).text
    assert "Fewer than 50 respondents:</strong> Trade: Other." in page
    assert "6 of the 6 knowledge" in page
    # One age covers for the three blanks, so only its modelled figure can be shown.
    item = client.get(f"{release.public_url}sample/{release.sample[0]}/", {"by": "age"})
    assert "Striped bars are modelled" in item.text


def test_a_figure_is_the_model_at_the_safe_totals_with_no_residual(
    study, staff, crews, monkeypatch
):
    """The older crews answer one item quite unlike the rest, which only a residual could show."""
    older = [person for person in crews if person.demographics["age"] == "40 or over"]
    Answer.objects.filter(respondent__in=older, item__code="V0").update(value=5)
    seen, refit = {}, fit.model_inputs.refit

    def remembered(*given):
        seen["model"] = refit(*given)
        return seen["model"]

    def uneven(groups, weights, rng):
        members = groups & (np.arange(len(weights)) % 7 > 0)
        seen["totals"] = Totals(members, weights * (1 + np.arange(len(weights)) % 5))
        return seen["totals"]

    monkeypatch.setattr(fit.model_inputs, "refit", remembered)
    monkeypatch.setattr(fit, "safe_totals", uneven)
    release = propose_release(study, staff)
    model, totals = seen["model"], seen["totals"]
    model.design = replace(model.design, weights=totals.weights)
    released = [
        figures(record)[FISHING]["shares"]
        for item in read_dataset(release.run.folder / "dataset.jsonl")
        for record in lines(release)
        if record["item_id"] == item.item_id
    ]
    expected = model.figures(totals.members[3], with_own=False).share
    assert np.concatenate(released) == pytest.approx(expected, abs=0.00501)


def test_one_withdrawal_changes_no_byte_and_reaches_the_stored_answers(study, staff, crews):
    # The person who goes did not answer every item, so some items have not changed at all.
    crews[0].answers.filter(item__code="V0").delete()
    first = publish_release(study, staff, modelled_truth=True)
    stored = first.run.folder / storage.ANSWERS
    assert f"{crews[0].pk:016x}" in stored.read_text()
    withdraw(study=study, key=crews[0].pk)
    assert f"{crews[0].pk:016x}" not in stored.read_text()
    decisions.withdraw(release=first, reason="By mistake.", by=staff.governance)
    before = {name: (first.folder / name).read_bytes() for name in first.files}
    second = propose_release(study, staff, modelled_truth=True, sample_percent=0)
    for name in ("dataset.jsonl", "dataset.parquet", "sample.jsonl"):
        assert (second.folder / name).read_bytes() == before[name]
    for part in ("modelled", "dif_audit"):
        assert second.card[part] == first.card[part]

    closing.forgetting.send(Study, study=study, job=second.job)
    assert len(stored.read_text().splitlines()) == 1
    assert not (first.run.folder / storage.MODEL).exists()


def test_only_items_that_gained_ten_answers_get_new_figures(study, staff, link, crews):
    first = publish_release(study, staff)
    before = {record["item_id"]: record["modelled"] for record in lines(first)}
    newcomers = add_people(link, 40, seed=3)
    Answer.objects.filter(respondent__in=newcomers[9:], item__code="V0").delete()
    second = propose_release(study, staff)
    assert sources(second) == {item: {1 if item == "V0" else 2} for item in before}
    assert next(r for r in lines(second) if r["item_id"] == "V0")["modelled"] == before["V0"]
    assert second.card["modelled"]["sources"] == [[1, 1], [2, 11]]


def test_the_modelled_ground_truth_is_a_choice_that_needs_a_model(study, staff, crews):
    plain = publish_release(study, staff, choices=replace(Choices.usual(study), modelled=False))
    assert not {"modelled", "ground_truth"} & set(lines(plain)[0])
    assert not (plain.run.folder / storage.ANSWERS).exists()
    assert plain.card["modelled"] is None
    with pytest.raises(Refused, match="no modelled shares"):
        propose_last_run(study, staff, modelled_truth=True)

    # The very same people can be given modelled figures later.
    release = propose_release(study, staff, modelled_truth=True)
    for record in lines(release):
        assert (record["format_version"], record["ground_truth"]) == (2, "modelled")
        assert record["shares"] == figures(record)[EVERYONE]["shares"]
    assert "The ground truth is modelled" in (release.folder / "data-card.html").read_text()
    assert "shares are modelled" in (release.folder / "croissant.json").read_text()


def test_a_named_group_is_released_only_while_it_stands_approved(study, staff, crews):
    group = add_group(study=study, plan=Plan(CREWS), by=None)
    first = publish_release(study, staff)
    assert first.changes["withheld"] == [CREWS.name]
    assert not any(CREWS.name.encode() in (first.folder / n).read_bytes() for n in first.files)

    decide(group=group, approves=True, seen=CREWS.digest, by=staff.governance)
    second = propose_last_run(study, staff)
    assert all((CREWS.name, CREWS.name) in figures(record) for record in lines(second))
    assert second.card["named_groups"] == [[CREWS.name, CREWS.in_words]]
    decide(group=group, approves=False, seen=CREWS.digest, reason="Unsafe.", by=staff.governance)
    with pytest.raises(Refused, match=r"Older crews.* has been changed, removed or declined"):
        decisions.publish(release=second, by=staff.governance)


def test_a_group_that_is_defined_anew_does_not_inherit_the_figures(study, staff, crews):
    group = add_group(study=study, plan=Plan(CREWS), by=None)
    decide(group=group, approves=True, seen=CREWS.digest, by=staff.governance)
    first = publish_release(study, staff)
    wider = replace(CREWS, match="any")
    edit_group(group=group, plan=Plan(wider), by=None)
    decide(group=group, approves=True, seen=wider.digest, by=staff.governance)
    withdraw(study=study, key=crews[0].pk)
    second = propose_release(study, staff)
    assert all((CREWS.name, CREWS.name) in figures(record) for record in lines(first))
    assert not any((CREWS.name, CREWS.name) in figures(record) for record in lines(second))
    assert second.card["modelled"]["waiting"] == [CREWS.name]


def test_a_run_that_is_weighted_to_an_unapproved_group_is_refused(study, staff, link, crews):
    add_people(link, 60, seed=2, trade="Other")
    add_group(study=study, plan=Plan(replace(CREWS, target=0.4), "A census."), by=None)
    with pytest.raises(Refused, match=r"weighted to the group .Older crews."):
        propose_release(study, staff)


def test_measured_subgroups_and_their_rests_need_150_answers_beside_a_model(
    study, staff, link, crews, client
):
    def cells(**chosen):
        release = propose_last_run(study, staff, **chosen)
        found = {cell["level"] for record in lines(release) for cell in record["subgroups"]}
        client.force_login(staff.governance)
        is_flagged = "subgroups from 30 answers" in client.get(release.get_absolute_url()).text
        decisions.decline(release=release, reason="A trial.", by=staff.governance)
        return found, is_flagged

    # 230 are under 40 and 140 are older. 160 are in other trades, and 210 are not.
    add_people(link, 160, seed=4, age="Under 40", trade="Other")
    finish(weigh_study.start(study=study, by=staff.researcher))
    assert cells(small_measured_cells=Proposal.small_measured_cells) == ({"Other"}, False)
    assert cells(small_measured_cells=True) == (
        {"Under 40", "40 or over", "Fishing", "Other"},
        True,
    )
