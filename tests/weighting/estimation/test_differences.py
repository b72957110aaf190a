import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

from benchmarks.weights.false_discoveries import SETTINGS, rates
from civiq.cli import main
from items.kinds.base import SCALE
from tests.weighting.estimation.test_means import TARGETS, item_rows, people_of
from tests.weighting.test_against_r import assert_matches
from weighting import InputError, weigh
from weighting.estimation.differences import q_values
from weighting.report.differences import real_differences
from weighting.report.page import render_report


@pytest.mark.parametrize("name", ["No events", "12 equal events", "40 unequal events"])
def test_the_false_discovery_rate_holds_where_plain_t_tests_lose_it(name):
    found = rates(0, 8, SETTINGS[name], items=30, real=10)
    assert found.false <= 0.05 < 0.3 < found.usual
    assert found.found > 0.25


def test_q_is_benjamini_and_hochbergs_over_the_tests_that_were_made():
    assert_allclose(
        q_values(np.array([[0.01, np.nan], [0.04, 0.03]])), [[0.03, np.nan], [0.04, 0.04]]
    )


def test_a_small_group_that_happens_to_agree_is_no_discovery():
    people = people_of(400).assign(faith=["tiny"] * 3 + ["small"] * 12 + ["large"] * 385)
    given = people.assign(q=[5] * 15 + [5, 5, 5, 5, 4] * 77)
    run = weigh(people, TARGETS, given, item_rows(q=SCALE), by="faith")
    rows = run.differences.set_index("level")
    assert (rows["difference"].abs() > 8 * rows["se"]).all()
    assert np.isnan(rows["p"]["tiny"])
    assert rows["p"]["small"] > 0.05
    assert "No difference between groups stands out from chance" in render_report(run._run)


def test_a_group_within_one_event_is_not_told_apart_from_that_event():
    people = people_of(360).assign(event=np.arange(360) // 30)
    people["town"] = np.select([people["event"] == 0, people["event"] < 5], ["one", "four"], "rest")
    given = people.assign(q=np.where(people["event"] < 5, 4, 1) + (people.index % 7 == 0))
    rows = weigh(people, TARGETS, given, item_rows(q=SCALE), by="town").differences
    assert rows.set_index("level")["p"].isna().to_dict() == {
        "four": False,
        "one": True,
        "rest": False,
    }


def test_everyone_else_includes_those_who_left_the_variable_blank():
    people = people_of(6).assign(sex=list("mfmfmf"), faith=["a", "a", "b", "b", "", ""])
    given = people.assign(q=[5, 5, 3, 3, 1, 1])
    run = weigh(people, TARGETS, given, item_rows(q=SCALE), by="faith")
    assert_allclose(run.differences["difference"], [3, 0], atol=1e-9)
    assert "No groups could be compared" in render_report(run._run)


def test_an_item_groups_those_who_answered_it_and_stays_out_of_the_dataset(tmp_path):
    people = people_of(90)
    first = np.repeat([2, 1, np.nan], 30)
    given = pd.DataFrame({"respondent_id": range(90), "Pray": first, "q": np.resize([1, 2], 90)})
    given.loc[:29, "q"] += 3
    items = item_rows(Pray=("No", "<b>Yes"), q=SCALE)
    run = weigh(people, TARGETS, given, items, by="pray,sex", modelled=True)
    rows = run.differences.query("variable == 'Pray'")
    assert rows[["item_id", "level", "n", "other_n"]].to_numpy().tolist() == [
        ["q", "No", 30, 30],
        ["q", "<b>Yes", 30, 30],
    ]
    assert_allclose(rows["difference"], [-3, 3])
    assert set(run.subgroups.query("variable == 'Pray'")["item_id"]) == {"q"}
    run.save(tmp_path)
    for record in map(json.loads, (tmp_path / "dataset.jsonl").read_text().splitlines()):
        assert {cell["variable"] for cell in record["subgroups"] + record["modelled"]} == {
            "all",
            "sex",
        }
    report = (tmp_path / "report.html").read_text()
    assert "1 of 3 comparisons shows a real difference" in report
    assert (
        "People who answered “No” to Pray</b> agree less than those who answered “&lt;b&gt;Yes”."
        in report
    )
    assert report.index('id="differences"') < report.index('id="margins"')
    without_items = weigh(people, TARGETS, given, by="Pray").differences
    assert_allclose(without_items["difference"], [-3, 3])


def test_a_name_is_the_demographics_unless_its_column_holds_the_items_answers():
    people, items = people_of(6).assign(faith=list("aaabbb")), item_rows(faith=SCALE, q=SCALE)
    given = people.assign(faith=[1, 5] * 3, q=3)
    for respondents, levels in ((people, {"a", "b"}), (given, {SCALE[0], SCALE[4]})):
        assert (
            set(weigh(respondents, TARGETS, given, items, by="faith").subgroups["level"]) == levels
        )


def test_means_and_differences_match_r_with_strata_and_clusters(shared_data, tmp_path):
    folder = shared_data / "calibration/stratified"
    files = {"responses": "survey", "items": "items", "targets": "targets"}
    words = [
        "--base-weight",
        "source_weight",
        "--strata",
        "stratum",
        "--cluster",
        "psu",
        "--by",
        "sex,age",
    ]
    words += [f"--{flag}={folder / name}.csv" for flag, name in files.items()]
    assert main(["weigh", str(folder / "survey.csv"), *words, "--out", str(tmp_path)]) == 0
    for name, keys in {"means": [], "differences": ["variable", "level"]}.items():
        theirs = pd.read_csv(folder / f"expected_{name}.csv")
        assert_matches(tmp_path / f"{name}.csv", theirs, ["item_id", *keys])


def test_a_name_that_is_neither_a_column_nor_an_item_is_refused():
    with pytest.raises(InputError, match="no column 'q9', and no item has that id"):
        weigh(people_of(6), TARGETS, people_of(6).assign(q=1), item_rows(q=SCALE), by="q9")


@pytest.mark.parametrize("seed", range(6))
def test_any_small_study_gives_figures_within_their_intervals_and_a_report(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.choice([3, 12, 80]))
    people = people_of(count).assign(event=rng.integers(0, rng.choice([1, 2, 9]), count))
    items = item_rows(a=SCALE, b=(*SCALE, "Refused"), k=("x", "y"), d=("x", "y"), e=("N/A", "y"))
    items = items.assign(
        kind=["value", "value", "knowledge", "dilemma", "value"], answer=[None, None, 1, None, None]
    )
    given = people[["respondent_id"]].copy()
    for name, options in zip(items["item_id"], (5, 6, 2, 2, 2), strict=True):
        chosen = rng.choice(options, count, p=rng.dirichlet(np.full(options, 0.4))) + 1
        given[name] = np.where(rng.random(count) < rng.choice([0, 0.7, 1, 1]), chosen, np.nan)
    given.loc[0, "d"] = 1
    run = weigh(people, TARGETS, given, items, by="sex,event,b")
    for table, name in ((run.means, "mean"), (run.differences, "difference")):
        assert not (
            (table["low"] > table[name] + 1e-12) | (table["high"] < table[name] - 1e-12)
        ).any()
    tested = run.differences.dropna(subset="p")
    assert (tested["p"] < 0.05).equals(tested["low"] * tested["high"] > 0)
    assert not re.search(r"\bnan\b", render_report(run._run))


def test_each_sentence_says_which_way_the_group_differs():
    people = people_of(90)
    scales = {"up": SCALE, "down": SCALE[::-1], "often": ("Never", "Often"), "k": ("x", "y")}
    items = item_rows(**scales).assign(kind=[*["value"] * 3, "knowledge"], answer=[*[None] * 3, 1])
    chosen = np.where((people["sex"] == "m") | (people.index < 5), 2, 1)
    run = weigh(people, TARGETS, people.assign(**dict.fromkeys(scales, chosen)), items, by="sex")
    assert {f.item.item_id: (f.group, f.verdict) for f in real_differences(run._run).leading} == {
        name: ("People in the group “sex: m”", f"{words} than those in “f”")
        for name, words in {
            "up": "agree more",
            "down": "agree less",
            "often": "lean more toward “Often”",
            "k": "answer correctly less often",
        }.items()
    }


def test_a_dilemmas_sentence_names_the_counted_action():
    people = people_of(90)
    actions = dict.fromkeys(("first", "second"), ("Stay home.", "Move away."))
    items = item_rows(**actions).assign(kind="dilemma", pole=[1, 2])
    chosen = np.where((people["sex"] == "m") | (people.index < 5), 2, 1)
    run = weigh(people, TARGETS, people.assign(**dict.fromkeys(actions, chosen)), items, by="sex")
    assert {f.item.item_id: f.verdict for f in real_differences(run._run).leading} == {
        "first": "choose “Stay home” less often than those in “f”",
        "second": "choose “Move away” more often than those in “f”",
    }


def test_q_equals_scipys_among_many_tests_with_ties():
    p = np.random.default_rng(0).random(500).round(2) ** 3
    assert_allclose(q_values(p), false_discovery_control(p))
    assert np.isnan(q_values(np.full((2, 3), np.nan))).all()
