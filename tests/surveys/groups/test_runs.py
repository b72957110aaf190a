"""A study's groups in its runs and exports."""

from dataclasses import replace
from uuid import uuid4

import pandas as pd
import pytest

from studies.jobs import worker
from surveys.export.services import export_study
from surveys.groups.services import Plan, edit_group
from tests.civiq.api.callers import Script
from tests.fixtures.instruments import add_people
from tests.surveys.groups.conftest import YOUNG_FISHERS
from weighting.exports.bundle import write_export
from weighting.exports.choices import Choice
from weighting.inputs.files import Inputs
from weighting.pipeline import weigh_files
from weighting.run_options import Options
from weighting.runs.tasks import weigh_study

TARGETED = replace(YOUNG_FISHERS, target=0.05)


@pytest.fixture
def answered(link, group):
    """Ten are in the group, and blanks leave it open for two."""
    edit_group(group=group, plan=Plan(TARGETED, "The register"), by=None)
    for seed, (trade, count) in enumerate({"Fishing": 30, "Other": 30, "": 6}.items()):
        add_people(link, count, seed=seed, trade=trade)


def test_the_usual_run_meets_the_target_and_keeps_the_definition(study, staff, group, answered):
    weigh_study.start(study=study, by=staff.researcher)
    worker.run_next()
    edit_group(group=group, plan=Plan(replace(YOUNG_FISHERS, match="any")), by=None)
    run = study.weighting_runs.get()
    assert run.named_groups == [TARGETED]
    assert run.summary["margins"] == ["age", "Young fishers"]
    direct, modelled = (pd.read_csv(run.folder / f"{n}.csv") for n in ("subgroups", "modelled"))
    assert set(direct[direct["level"] == "Young fishers"]["n"]) == {10}
    assert modelled[modelled["variable"] == "Young fishers"]["item_id"].nunique() == 12


def test_the_api_takes_all_groups_unless_it_is_given_some(study, staff, answered):
    script = Script(staff.researcher)
    for number, (asked, used) in enumerate([({}, ["Young fishers"]), ({"groups": []}, [])], 1):
        script.call("weighting-runs/", asked | {"modelled": False, "nonce": uuid4()})
        worker.run_next()
        assert script.call(f"weighting-runs/{number}/")["choices"]["groups"] == used
    refused = script.call("weighting-runs/", {"groups": ["Nobody"], "nonce": uuid4()}, expect=400)
    assert list(refused["fields"]) == ["groups"]


@pytest.mark.parametrize("suffix", ["", "csv", "sav", "dta"])
def test_an_export_carries_membership_and_can_be_weighed_again(study, answered, tmp_path, suffix):
    if suffix:
        write_export(study=study, choice=Choice(suffix, "long"), folder=tmp_path, by=None)
    else:
        export_study(study=study, folder=tmp_path, by=None)
    people, targets, groups = (
        tmp_path / f"{name}.{suffix or 'csv'}" for name in ("respondents", "targets", "groups")
    )
    run = weigh_files(Inputs(people, targets, groups=groups), Options())
    inside, outside, _ = run.margins[-1].totals(run.weights)
    assert list(run.margins[-1].counts) == [10, 54, 2]
    assert inside / (inside + outside) == pytest.approx(0.05)
    if people.suffix == ".csv":
        column = pd.read_csv(people)["Young_fishers" if suffix else "Young fishers"]
        assert column.value_counts().to_dict() == {"no": 54, "yes": 10}
