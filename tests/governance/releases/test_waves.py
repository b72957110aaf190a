"""In a release, a wave's figures are cells under every rule, and changes follow from them alone."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import scoring
from governance.findings.candidates import candidates
from governance.findings.claims import Claims
from governance.releases import ledger, waves
from governance.releases.models import CONTROLLED, PUBLIC
from governance.sample import addresses
from surveys.language.reader import Reader
from surveys.respondent.withdrawal import withdraw
from tests.fixtures.waves import add_wave, agreeing
from tests.governance.fixtures import add_people, lines, publish_release
from weighting.dataset import DatasetItem
from weighting.runs.choices import Choices


@pytest.fixture
def publish(study, staff, covenant, people):
    """Publish a run by wave. The first wave has 120 people."""

    def publish(small_measured_cells=True, **choices):
        chosen = replace(Choices.usual(study), **{"by_wave": True, "modelled": False} | choices)
        return publish_release(
            study, staff, choices=chosen, small_measured_cells=small_measured_cells
        )

    return publish


def shown(release):
    """Return the waves that every line shows, each with the release that worked it out."""
    (found,) = {
        tuple((cell["wave"], cell["figures_from"]) for cell in record["waves"])
        for record in lines(release)
    }
    return dict(found)


def everything_public(release, client):
    pages = (release.public_url + page for page in ("", "sample/"))
    files = ((release.folder / name).read_bytes() for name in PUBLIC | CONTROLLED)
    return b"".join([*(client.get(page).content for page in pages), *files])


def test_waves_and_their_changes_are_released_and_load_in_other_tools(study, publish, client):
    import mlcroissant

    add_people(add_wave(study, "Autumn"), 90, say=agreeing)
    release = publish()
    records = {record["item_id"]: record for record in lines(release)}
    exact = pd.read_csv(release.run.folder / "changes.csv").set_index("item_id")
    for item_id, record in records.items():
        assert [(cell["order"], cell["n"]) for cell in record["waves"]] == [(1, 100), (2, 75)]
        assert {cell["variable"] for cell in record["subgroups"]} == {"age"}
        (change,) = record["changes"]
        for name, within in {"change": 0.011, "low": 0.06, "high": 0.06}.items():
            assert change[name] == pytest.approx(exact.loc[item_id, name], abs=within)
    values = {item_id for item_id, record in records.items() if record["kind"] == "value"}
    assert {i for i, record in records.items() if record["changes"][0]["q"] < 0.05} == values
    assert release.card["waves"]["compared"] == len(records)
    claims = Claims(records.values(), release.card)
    changed = {i for i, record in records.items() if claims.changes(record)[0].differs}
    assert set() < changed <= values
    (margin,) = release.card["margins"]
    assert [row["level"] for row in margin["levels"]] == ["Under 40", "40 or over"]
    assert [row["sample"] for row in margin["levels"]] == [33, 67]
    for finding in candidates(release):
        page = client.get(addresses.item(release, finding.item_id)).text
        assert not finding.waves or finding.headline(Reader()) in page

    table = pd.read_parquet(release.folder / "dataset.parquet").set_index("item_id")
    assert table.loc["V1", "changes"].tolist() == records["V1"]["changes"]
    assert table.loc["V1", "waves"][1]["mean"] == records["V1"]["waves"][1]["mean"]
    described = mlcroissant.Dataset(release.folder / "croissant.json")
    assert not described.metadata.issues.report()
    assert len(list(described.records("sample"))) == len(release.sample)

    dataset, replies = release.folder / "dataset.jsonl", dict.fromkeys(records, "4")
    pooled, latest = (scoring.score(dataset, replies, wave=wave) for wave in (None, "latest"))
    assert set(pooled.groups["variable"]) == {"age"}
    assert latest["sva"]["value"] > pooled["sva"]["value"] + 0.1


def test_a_small_wave_is_in_no_page_or_file_and_another_covers_for_it(study, publish, client):
    add_people(add_wave(study, "Autumn"), 90, seed=1)
    add_people(add_wave(study, "Prison visit"), 12, seed=2)
    release = publish()
    assert all(len(record["waves"]) == 1 and not record["changes"] for record in lines(release))
    assert b"Prison visit" not in everything_public(release, client)
    cells = [
        cell for item in ledger.entry_of(release).record["items"].values() for cell in item["cells"]
    ]
    assert min(size for _, _, _, size, *_ in cells) >= 30


def test_a_subgroup_that_is_a_wave_but_for_a_few_people_is_hidden(study, publish):
    later = add_wave(study, "Autumn")
    study.respondents.update(demographics={"age": "40 or over"})
    add_people(study.waves.earliest("pk").links.get(), 3, age="Under 40")
    add_people(later, 80, seed=1, age="Under 40"), add_people(later, 3, seed=2, age="40 or over")
    release = publish(merge_under=10)
    assert len(shown(release)) == 2
    assert not any(record["subgroups"] for record in lines(release))


def test_the_rule_of_ten_holds_for_each_wave_between_releases(study, publish, people):
    name, later = study.waves.get().name, add_wave(study, "Autumn")
    add_people(later, 60, seed=1)
    first = publish()
    add_people(later, 4, seed=2)
    assert lines(publish()) == lines(first)
    add_people(later, 30, seed=3)
    assert shown(publish()) == {name: 1, "Autumn": 3}

    # Everyone less the new wave would now tell what this one person had answered.
    withdraw(study=study, key=people[0].pk)
    add_people(add_wave(study, "Winter"), 60, seed=4)
    assert shown(publish()) == {name: 1, "Autumn": 3}


def test_a_wave_is_compared_with_an_earlier_release_that_had_no_waves(
    study, staff, publish, people
):
    publish_release(study, staff, choices=replace(Choices.usual(study), modelled=False))
    withdraw(study=study, key=people[0].pk)
    add_people(add_wave(study, "Autumn"), 90, seed=1)
    assert shown(publish()) == {}


def test_beside_modelled_figures_a_wave_needs_150_answers_and_is_never_modelled(study, publish):
    add_people(add_wave(study, "Autumn"), 160, seed=1)
    release = publish(modelled=True, small_measured_cells=False)
    assert shown(release) == {}
    assert {cell["variable"] for cell in lines(release)[0]["modelled"]} == {"all", "age"}


def test_groups_by_an_items_answer_reach_neither_a_release_nor_the_ledger(study, publish):
    add_people(add_wave(study, "Autumn"), 90, seed=1)
    release = publish(modelled=True, by_items=["V1"])
    assert "V1" in set(pd.read_csv(release.run.folder / "differences.csv")["variable"])
    cells = (cell for record in lines(release) for cell in record["subgroups"] + record["modelled"])
    assert {cell["variable"] for cell in cells} == {"all", "age"}
    groups = json.loads((ledger.entry_of(release).folder / ledger.GROUPS).read_text())
    assert list(groups["subgroups"]) == ["age", "trade"]


def changes(*cells, answer=None):
    """Return the changes of an item with two options, given these figures of its waves."""
    item = DatasetItem(item_id="A", text="", options=("No", "Yes"), answer=answer)
    shown = [
        {"wave": str(order), "shares": [0.5, 0.5], "effective_n": 30}
        | cell
        | waves.rounded_means({"mean_n": 30} | cell)
        for order, cell in enumerate(cells)
    ]
    return waves.with_changes([{"waves": shown}], [item])[0]["changes"]


def test_a_change_follows_from_the_published_cells_alone():
    def cell(mean, error, df):
        return {"mean": mean, "mean_se": error, "df": df}

    (change,) = changes(cell(1.004, 0.3, 5), cell(1.996, 0.4, 5))
    # Welch's t of 2 on 9.27 degrees of freedom.
    assert [change[name] for name in ("change", "low", "high", "p")] == [1, -0.13, 2.13, 0.0756]
    assert changes(cell(0.996, 0.3004, 6.9), cell(2.004, 0.4, 5.5)) == [change]
    assert changes(cell(1.0, 0.3, 5) | {"mean_n": 29}, cell(2.0, 0.4, 5)) == []
    assert changes(cell(None, None, None), cell(2.0, 0.4, 5)) == []


def test_thirty_people_who_all_happen_to_be_right_are_no_real_change():
    many = {"shares": [0.1, 0.9], "effective_n": 1000, "mean": 0.9, "mean_se": 0.01, "df": 999}
    few = {"shares": [0, 1], "mean": 1.0, "mean_se": 0.0, "df": 29}
    (change,) = changes(many, few, answer=2)
    assert change["low"] < 0 < change["change"]
