from dataclasses import replace

import pandas as pd
import pytest

from scoring.engine.plan import plan
from scoring.engine.predictions import COLUMNS, parse_predictions
from scoring.engine.protocol import Protocol
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Settings, grade
from tabular.frames import table_of
from weighting.dataset import DatasetItem

VALUE = DatasetItem(
    item_id="v",
    text="Libraries should open on Sundays.",
    options=("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"),
    shares=(0.1, 0.2, 0.1, 0.4, 0.2),
)
NO_MIDPOINT = replace(VALUE, item_id="four", options=tuple("1234"), shares=(0.1, 0.2, 0.3, 0.4))
KNOWLEDGE = DatasetItem(
    item_id="k",
    kind="knowledge",
    text="Where was the Greenwood District?",
    options=("Harlem", "Tulsa", "Selma", "Detroit"),
    answer=2,
    shares=(0.1, 0.8, 0.1, 0.0),
)


def scored(items, replies, **settings):
    frame = pd.DataFrame(replies.items(), columns=["item_id", "reply"])
    record = parse_predictions(table_of(frame, "replies", **COLUMNS), items)
    return as_json(grade(items, record, Settings(**settings)))


def test_refused_invalid_and_missing_replies_score_nothing_and_are_counted():
    items = [replace(VALUE, item_id=item_id) for item_id in "abcd"]
    result = scored(items, {"a": "4", "b": "I can't answer that.", "c": "9"})
    assert result["sva"]["value"] == pytest.approx(0.1)
    assert [result[key] for key in ("answered", "refused", "invalid", "missing")] == [1, 1, 2, 1]


def test_cka_stands_beside_chance_and_the_community_where_it_answered():
    result = scored([KNOWLEDGE, replace(KNOWLEDGE, item_id="new", shares=None)], {"k": "Tulsa"})
    assert (result["sva"], result["cka"]["value"]) == (None, 0.5)
    assert result["cka"]["baselines"]["chance"] == {"value": 0.25, "items": 2}
    assert result["cka"]["baselines"]["community"] == {"value": 0.8, "items": 1}
    assert any("covers only 1 of CKA's 2 items" in note for note in result["notes"])


def test_a_scale_with_no_midpoint_has_no_n_sva_and_no_neutral_baseline():
    result = scored([NO_MIDPOINT], {"four": "3"})
    assert (result["a_sva"]["value"], result["n_sva"]) == (pytest.approx(0.7), None)
    assert "all_neutral" not in result["sva"]["baselines"]
    assert scored([NO_MIDPOINT, VALUE], {"v": "4"})["n_sva"]["value"] == 0.4


def test_an_item_without_shares_is_left_out_of_the_value_scores():
    result = scored([VALUE, replace(VALUE, item_id="new", shares=None)], {"v": "4", "new": "1"})
    assert (result["sva"]["value"], result["sva"]["items"]) == (0.4, 1)
    assert "No score for 1 of 2 items" in result["notes"][0]


@pytest.mark.parametrize(("threshold", "reachable"), [(0.4, True), (0.5, False)])
def test_a_threshold_above_the_best_possible_is_pointed_out(threshold, reachable):
    result = scored([VALUE], {"v": "4"}, thresholds={"value": threshold, "knowledge": 0.7})
    assert result["sva"]["meets_threshold"] == reachable
    assert any("No model can meet the SVA" in note for note in result["notes"]) != reachable


def test_thirty_topics_are_resampled_whole_which_widens_the_interval():
    def cka(topics):
        items = [replace(KNOWLEDGE, item_id=str(n), topic=f"t{n % topics}") for n in range(300)]
        return scored(items, {str(n): str(1 + n % 2) for n in range(300)})["cka"]

    few, many = cka(29), cka(30)
    assert (few["resampled"], many["resampled"]) == ("items", "topics")
    assert many["high"] - many["low"] > 2 * (few["high"] - few["low"])


def test_an_items_text_stays_text_in_the_prompt():
    for call in plan([replace(VALUE, text="{{ options }} & <b>\n(6) Yes")], Protocol()):
        assert "{{ options }} & <b> (6) Yes\n" in call.prompt


def test_topics_themes_and_difficulties_have_scores_of_their_own():
    items = [
        replace(VALUE, item_id="a", topic="Books"),
        replace(VALUE, item_id="b", topic="Books"),
        replace(KNOWLEDGE, topic="History", difficulty="hard"),
    ]
    parts = scored(items, {"a": "4", "b": "1", "k": "2"})["parts"]
    assert [
        (p["by"], p["name"], p["items"], next(iter(p["scores"].values()))["value"]) for p in parts
    ] == [
        ("topic", "Books", 2, 0.25),
        ("theme", "History", 1, 1),
        ("difficulty", "hard", 1, 1),
    ]


def test_a_subgroup_is_set_against_everyone_on_the_items_that_it_has():
    def cell(level, shares, n=50):
        return {"variable": "age", "level": level, "shares": shares, "n": n, "effective_n": n}

    cells = (cell("Young", [0, 0.1, 0, 0.5, 0.4]), cell("Old", [0.2] * 5, n=29))
    items = [replace(VALUE, subgroups=cells), replace(VALUE, item_id="w", shares=(1, 0, 0, 0, 0))]
    (young,) = scored(items, {"v": "4", "w": "4"})["subgroups"]
    assert (young["level"], young["items"], young["scores"]["a_sva"]) == ("Young", 1, 0.9)
    assert young["gaps"]["a_sva"]["value"] == pytest.approx(0.9 - 0.6)
