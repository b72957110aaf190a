"""One wide file with no items file: which columns are items, groups and the design."""

import pandas as pd
import pyreadstat
import pytest

from tabular.errors import InputError
from weighting.pipeline import Inputs, Options, weigh_files

AGREE = {-9: "-9. Refused", 1: "Agree", 2: "Neither", 3: "Disagree"}
AMOUNT = {1: "More", 2: "The same", 3: "Less"}
REGION = {1: "West", 2: "East", 3: "North", 9: "Don't know"}
ENDS = {0: "No trust", 10: "Complete trust"}
COLUMNS = {
    "stratum": [1, 2, 3],
    "psu": [1, 2],
    "q1": [1, 2, 3, -9],
    "roads": [1, 2, 3],
    "parks": [3, 2, 1],
    "region": [1, 2, 3, 9],
    "trust": [10, 2, 0, 9],
    "size": [10, 2, 1],
}


def weigh(folder, suffix=".dta", columns=COLUMNS, **options):
    frame = pd.DataFrame({name: COLUMNS[name] * (24 // len(COLUMNS[name])) for name in columns})
    frame.insert(0, "respondent_id", [f"r{row}" for row in range(24)])
    path = folder / f"survey{suffix}"
    if suffix == ".csv":
        frame.to_csv(path, index=False)
    else:
        labels = {"q1": AGREE, "roads": AMOUNT, "parks": AMOUNT, "region": REGION, "trust": ENDS}
        pyreadstat.write_dta(frame, str(path), variable_value_labels=labels)
    run = weigh_files(Inputs(path, responses=path), Options(**options))
    return run, [item.item_id for item in run.responses.items], " ".join(run.warnings)


@pytest.mark.parametrize(
    ("by", "levels"),
    [
        ("q1", ["Agree", "Neither", "Disagree"]),
        ("roads", ["More", "The same", "Less"]),
        ("trust", ["No trust", "2", "9", "Complete trust"]),
    ],
)
def test_an_item_that_groups_people_stays_an_item(tmp_path, by, levels):
    run, items, _ = weigh(tmp_path, by=[by])
    assert items == ["q1", "roads", "parks", "region", "trust", "size"]
    assert [each.grouping.levels for each in run.answer_breakdowns] == [levels]


@pytest.mark.parametrize(
    ("by", "levels"), [("region", ["West", "East", "North"]), ("size", ["1", "2", "10"])]
)
def test_a_demographic_is_no_item_and_keeps_the_order_of_its_codes(tmp_path, by, levels):
    run, items, warnings = weigh(tmp_path, by=[by])
    assert by not in items
    assert run.breakdowns[0].grouping.levels == levels
    assert f"'{by}', by which people are grouped, was read as a demographic" in warnings


def test_a_missing_code_is_no_part_of_a_crossed_group(tmp_path):
    run, _, _ = weigh(tmp_path, by=["q1:psu"])
    assert run.breakdowns[0].grouping.levels == ["Agree:1", "Neither:2", "Disagree:1"]


def test_a_missing_code_is_told_of_once(tmp_path):
    _, _, warnings = weigh(tmp_path)
    assert "'-9. Refused', '9 Don't know' were counted as no answer" in warnings
    assert "read as no answer" not in warnings


@pytest.mark.parametrize("suffix", [".csv", ".dta"])
def test_a_forgotten_design_is_named_and_is_no_item(tmp_path, suffix):
    _, items, warnings = weigh(tmp_path, suffix, ["stratum", "psu", "roads"])
    assert items == ["roads"]
    assert "(--strata stratum --cluster psu)" in warnings


def test_clusters_without_their_strata_are_not_said_to_be_too_few(tmp_path):
    _, _, warnings = weigh(tmp_path, cluster="psu")
    assert "name it as the strata (--strata stratum)" in warnings
    assert "add more clusters" not in warnings
    assert "--strata" not in weigh(tmp_path, cluster="psu", strata="stratum")[2]


def test_a_scale_from_zero_is_refused_with_advice(tmp_path):
    with pytest.raises(InputError, match=r"list the options 0 to 10 in an items file \(--items\)"):
        weigh(tmp_path, ".csv", ["trust"])
