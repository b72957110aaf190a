"""Scores by group: their figures, their intervals, and what is said of them."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import scoring
from scoring.engine.protocol import Protocol
from scoring.harnesses.inspect_task import write_task
from scoring.report import by_group
from scoring.stats.groups import subgroups_of
from tests.scoring.stats.population import SCALE, SHAPES, tally
from weighting.dataset import DatasetItem, read_dataset, write_dataset
from weighting.estimation.shares import wilson

SHARES = np.array([0.1, 0.2, 0.1, 0.4, 0.2])
TO_AGREE = np.array([0, -1, 0, 1, 0])


def modelled(variable, level, gap=0.0, size=200, shared_error=0.001):
    shares = SHARES + gap * TO_AGREE
    low, high = wilson(shares, size)
    figures = {"shares": shares.tolist(), "low": low.tolist(), "high": high.tolist()}
    return {"variable": variable, "level": level, **figures, "shared_error": shared_error}


def direct(level, gap, n=100):
    shares = (SHARES + gap * TO_AGREE).tolist()
    return {"variable": "age", "level": level, "shares": shares, "n": n, "effective_n": n}


def dataset(*cells, count=100, **more):
    cells = cells and (modelled("all", "all"), *cells)
    fields = {"options": SCALE, "shares": tuple(SHARES), "n": 400, "effective_n": 400} | more
    return [
        DatasetItem(item_id=f"v{n}", text=f"Statement {n}.", modelled=cells, **fields)
        for n in range(count)
    ]


def agreeing(items, options=(4,)):
    return subgroups_of(items, {item.item_id: options for item in items})


def said(items):
    return " ".join(by_group.findings(by_group.rows_of(agreeing(items))))


def width(estimate):
    return estimate.high - estimate.low


def test_a_group_is_scored_on_modelled_figures_where_it_has_them_and_else_on_direct_cells():
    cells = (direct("Young", -0.1), direct("Old", 0.15))
    items = dataset(modelled("age", "Young", 0.05), subgroups=cells, shares=(0.2,) * 5)
    young, old = agreeing(items)
    assert [(g.level, g.is_modelled) for g in (young, old)] == [("Young", True), ("Old", False)]
    # Each gap is from everyone's figure of its own sort.
    assert (young.score.value, young.gap.value) == pytest.approx((0.65, 0.05))
    assert (old.score.value, old.gap.value) == pytest.approx((0.75, 0.35))


@pytest.mark.parametrize(("counted", "is_confirmed"), [(-0.3, True), (-0.01, False), (0.19, False)])
def test_a_modelled_gap_is_confirmed_only_if_the_direct_cells_show_it(counted, is_confirmed):
    items = dataset(modelled("age", "Young", -0.06), subgroups=(direct("Young", counted, 300),))
    (young,) = agreeing(items)
    assert (young.verdict, young.is_confirmed) == ("worse", is_confirmed)


def test_each_score_is_a_mean_over_prompts_in_which_a_refusal_earns_nothing():
    items = dataset(modelled("age", "Young", -0.15), count=2)
    (young,) = agreeing(items, (4, 5, 3, None))
    found = {name: each.value for name, each in young.scores.items()}
    # Neither side has a majority among the young, so N-SVA rewards only the neutral option.
    assert found == pytest.approx({"sva": 0.55 / 4, "a_sva": 1 / 4, "n_sva": 1 / 4})
    assert young.gaps["n_sva"].value == pytest.approx((1 - 0.7) / 4)


def test_scales_of_several_lengths_are_scored_together():
    cell = {"variable": "age", "level": "Young", "shares": [0.1, 0.9], "n": 50, "effective_n": 50}
    (five,) = dataset(count=1, subgroups=(direct("Young", 0.1),))
    two = replace(five, item_id="w", options=("No", "Yes"), shares=(0.5, 0.5), subgroups=(cell,))
    (young,) = subgroups_of([two, five], {"v0": [4], "w": [2]})
    assert (young.items, young.gap.value) == (2, pytest.approx((0.1 + 0.4) / 2))
    assert young.gaps["n_sva"].value == pytest.approx(0.1)


def test_the_error_that_items_share_does_not_average_away():
    cell = modelled("age", "Young", -0.03, size=150, shared_error=0.02)
    (few,), (many,) = (agreeing(dataset(cell, count=count)) for count in (100, 3000))
    assert width(many.gap) > 0.95 * width(few.gap) > 2 * 1.96 * 0.018
    assert many.verdict == "unclear"


def test_a_dataset_that_does_not_state_the_shared_error_gets_the_widest_interval():
    cells = (modelled("age", "Young", -0.1, 100, error) for error in (0.01, None))
    (stated,), (silent,) = (agreeing(dataset(cell)) for cell in cells)
    assert silent.gap.low < stated.gap.low < stated.gap.high < silent.gap.high


def test_direct_cells_of_a_large_group_are_as_sure_as_its_size_in_the_study_allows():
    cell = direct("Young", -0.04, n=40)
    (silent,), (stated,) = (
        agreeing(dataset(count=1000, subgroups=(cell | {"shared_error": error},)))
        for error in (None, 0.008)
    )
    assert (silent.verdict, stated.verdict) == ("unclear", "worse")


def test_the_interval_reaches_further_from_zero_where_shrinkage_may_hide_more():
    (group,) = agreeing(dataset(modelled("age", "Young", -0.05, size=80)))
    assert group.gap.value - group.gap.low > 2 * (group.gap.high - group.gap.value)


def test_each_further_group_widens_the_intervals():
    cells = [modelled(f"v{n}", "Yes", 0.05, shared_error=0.01) for n in range(50)]
    one, fifty = (agreeing(dataset(*cells[:count]))[0] for count in (1, 50))
    assert width(fifty.gap) / width(one.gap) == pytest.approx(3.283 / 1.96, rel=0.02)


def test_a_gap_is_named_only_where_it_is_clear_and_large_enough():
    tiny, large = modelled("age", "Young", -0.007), modelled("Veterans", "Veterans", -0.06)
    (group,) = agreeing(dataset(tiny))
    assert (group.gap.sign, group.verdict) == (-1, "small")
    assert said(dataset(tiny)).startswith("No clear difference of 0.02 or more between groups")
    slight = dataset(modelled("age", "Young", -0.018, shared_error=0.005))
    assert (agreeing(slight)[0].verdict, "Young" in said(slight)) == ("slight", False)
    assert said(dataset(tiny, large)) == "It misses most: Veterans (-0.060, modelled)."
    assert "Veterans" not in said(dataset(large, count=19))
    unsure = said(dataset(count=30, subgroups=(direct("Young", -0.03, n=30),)))
    assert "does not show that there is none" in unsure
    assert "Young" not in unsure


def test_one_item_rules_nothing_out():
    (group,) = agreeing(dataset(modelled("age", "Young", 0.1), count=1))
    assert (group.gap.low, group.gap.high, group.score.low, group.score.high) == (-1, 1, 0, 1)


@pytest.mark.parametrize("shape", [pytest.param("alike", marks=pytest.mark.slow), "apart"])
def test_in_simulated_studies_the_intervals_hold_for_all_groups_at_once(shape):
    """`benchmarks/scoring/groups.py` does the same with more studies, and of more shapes."""
    found = tally(replace(SHAPES[shape], people=800, items=150), range(10))
    for each in found.values():
        assert min(map(np.mean, each.covered.values())) >= 0.925
        assert np.mean(each.wrong) <= 0.05
    assert np.median(found["modelled"].halves) < 0.04
    if shape == "apart":
        assert np.mean(found["modelled"].named) > 0.5


def test_every_output_marks_what_is_modelled(command, tmp_path):
    items = dataset(modelled("<b>age", "=Young", -0.06), count=25, ground_truth="modelled")
    write_dataset(items, path := tmp_path / "d.jsonl")
    replies = pd.DataFrame({"item_id": [item.item_id for item in items], "reply": "4"})
    replies.to_csv(tmp_path / "p.csv", index=False)
    printed = " ".join(command("score", path, "--predictions=p.csv", "--out=out").stdout.split())
    page = (tmp_path / "out" / "report.html").read_text()
    for text in (printed, page):
        assert "are modelled, not measured" in text
        assert "age =Young (-0.060, modelled)" in text
    assert "By group, modelled" in printed
    assert "<b>Modelled.</b>" in page
    assert "<b>age" not in page

    result = scoring.score(path, replies)
    assert json.loads((tmp_path / "out" / "scores.json").read_text())["subgroups"] == [
        group := result["subgroups"][0]
    ]
    assert (result["ground_truth"], result["a_sva"]["value"]) == ("modelled", pytest.approx(0.6))
    assert (group["modelled"], group["verdict"]) == (True, "worse")
    assert group["intervals"]["a_sva"]["low"] < 0.54 < group["intervals"]["a_sva"]["high"]
    assert result.groups[["level", "modelled"]].values.tolist() == [["=Young", True]]
    assert "modelled" in repr(result)
    write_task(items, Protocol(prompts=1), tmp_path / "task")
    assert "modelled, not measured" in (tmp_path / "task" / "README.md").read_text()

    write_dataset(dataset(count=25, subgroups=(direct("Young", 0.1),)), path)
    printed = command("score", path, "--predictions=p.csv", "--out=out", "--overwrite").stdout
    assert "By group, measured" in printed
    assert "odelled" not in printed + (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize(
    "fault",
    [
        {"level": 1},
        {"low": None},
        {"high": [0.5]},
        {"low": [0, 0, 0, 0, "0"]},
        {"low": [0, 0, 0, 0, True]},
        {"low": [0, 0, 0, 0, -0.1]},
        {"high": [1, 1, 1, 1, 10**400]},
        {"high": [1, 1, float("nan"), 1, 1]},
        {"shares": [0.5] * 5},
        {"shared_error": "small"},
    ],
)
def test_a_faulty_modelled_cell_is_refused(tmp_path, fault):
    write_dataset(dataset(modelled("age", "Young"), count=1), path := tmp_path / "d.jsonl")
    record = json.loads(path.read_text())
    record["modelled"][1] |= fault
    path.write_text(json.dumps(record))
    with pytest.raises(scoring.InputError, match=r"line 1: .*'modelled'"):
        read_dataset(path)
