"""Items with options off the scale, or with no order, from the weighting to their scores."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from items.kinds.base import SCALE
from scoring.engine.plan import plan
from scoring.engine.predictions import COLUMNS, parse_predictions
from scoring.engine.protocol import Protocol
from scoring.report.json_output import as_json
from scoring.report.page import render
from scoring.stats.scorecard import Settings, grade
from tabular.errors import InputError
from tabular.frames import table_of
from weighting import weigh
from weighting.dataset import DatasetItem, read_dataset

VOTED = DatasetItem(
    item_id="voted",
    text="Did you vote?",
    options=("Yes", "No", "Refused"),
    shares=(0.45, 0.4, 0.15),
)
FAITH = DatasetItem(
    item_id="faith",
    text="What is your faith?",
    options=("Baptist", "Refused", "Catholic", "Muslim"),
    shares=(0.4, 0.1, 0.3, 0.2),
)
RENTS = DatasetItem(
    item_id="rents",
    text="Rents are too high.",
    options=(*SCALE, "Don't know"),
    shares=(0.1, 0.2, 0.1, 0.3, 0.1, 0.2),
)


def graded(items, replies, column="item_id"):
    frame = pd.DataFrame(replies.items(), columns=[column, "reply"])
    record = parse_predictions(table_of(frame, "replies", **COLUMNS), items)
    return grade(items, record, Settings())


def scores(item, reply):
    result = as_json(graded([item], {item.item_id: reply}))
    return [result[name] and result[name]["value"] for name in ("sva", "a_sva", "n_sva")]


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    [
        (VOTED, "No", [0.4, 0.4, None]),
        (VOTED, "(3)", [0.15, 0, None]),
        (FAITH, "Catholic", [0.3, None, None]),
        (RENTS, "Neutral", [0.1, 0.1, 1]),
        (RENTS, "Agree", [0.3, 0.4, 0]),
        (RENTS, "(6)", [0.2, 0, 0]),
    ],
)
def test_an_option_earns_by_its_place_on_its_own_scale(item, reply, expected):
    assert scores(item, reply) == pytest.approx(expected)


def test_the_notes_say_what_was_left_out_and_what_was_assumed():
    run = graded([VOTED, FAITH, RENTS], {"voted": "1", "faith": "1", "rents": "1"})
    notes = " ".join(as_json(run)["notes"])
    assert "options with no order: 1 of 3 items" in notes
    assert "no midpoint: 1 of 3 items" in notes
    assert "1 of 3 items were not recognised, and were assumed to have no order" in notes


@pytest.mark.parametrize("distribution", ["logprobs", "sampling", "stated"])
def test_a_question_is_not_asked_as_a_statement(distribution):
    calls = plan([VOTED, FAITH], Protocol(distribution=distribution))
    assert not any(word in call.prompt.lower() for call in calls for word in ("agree", "statement"))
    assert {call.order for call in calls if call.item_id == "voted"} == {(1, 2, 3)}
    assert {call.order for call in calls if call.item_id == "faith"} == {
        (1, 3, 4, 2),
        (3, 4, 1, 2),
        (4, 1, 3, 2),
    }


def test_a_reply_is_read_in_the_order_that_its_prompt_had():
    turned = {call.prompt_id: f"({call.order.index(4) + 1})" for call in plan([FAITH], Protocol())}
    unturned = {f"faith/plain/{number}": "(4)" for number in range(1, 6)}
    for replies in (turned, unturned):
        assert as_json(graded([FAITH], replies, "prompt_id"))["sva"]["value"] == pytest.approx(0.2)


@pytest.mark.parametrize("items", [[FAITH], [FAITH, VOTED]])
def test_a_group_is_scored_on_the_items_that_each_score_applies_to(items):
    def with_group(item):
        shares = [0.0] * (len(item.options) - 1) + [1.0]
        cell = {"variable": "age", "level": "old", "n": 50, "effective_n": 50, "shares": shares}
        return replace(item, n=200, subgroups=(cell,))

    run = graded(list(map(with_group, items)), {item.item_id: "3" for item in items})
    found = [(g.items, g.scores["sva"].value, g.score.value) for g in run.card.subgroups]
    assert found == [(1, 0.5, 0)] * (len(items) - 1)
    assert FAITH.text in render(run, "dataset")


def test_a_declaration_travels_through_the_weighting_and_the_dataset(tmp_path):
    items = pd.DataFrame(
        [
            ("often", "How often?", "Never", "Sometimes", "Always", "Pass", "", "Pass"),
            ("mode", "How?", "Low road", "High road", "Ferry", "Refused", "no", ""),
            ("faith", "Which?", "Baptist", "Catholic", "Muslim", "", "", ""),
        ],
        columns=["item_id", "text", *(f"option_{n}" for n in "1234"), "ordered", "off_scale"],
    )
    people = pd.DataFrame({"respondent_id": range(8), "sex": list("mf") * 4})
    given = {"often": [1, 3, 3, 4], "mode": [1, 2, 3, 4], "faith": [1, 2, 3, 3]}
    responses = pd.DataFrame(
        [(n, item, own[n % 4]) for item, own in given.items() for n in range(8)],
        columns=["respondent_id", "item_id", "option"],
    )
    targets = pd.DataFrame({"variable": "sex", "level": ["m", "f"], "target": 0.5})
    result = weigh(respondents=people, targets=targets, responses=responses, items=items)
    means = result.means.dropna(subset="mean").set_index("item_id")
    assert means["mean"].to_dict() == pytest.approx({"often": 7 / 3})
    assert any("'faith' were not recognised" in warning for warning in result.warnings)

    result.save(tmp_path)
    assert (tmp_path / "report.html").read_text().count('<svg class="diverging"') == 1
    path = tmp_path / "dataset.jsonl"
    lines = list(map(json.loads, path.read_text().splitlines()))
    assert [line["format_version"] for line in lines] == [3, 3, 1]
    assert scores(read_dataset(path)[0], "Sometimes") == [0, 0, 1]
    path.write_text(json.dumps(lines[0] | {"details": {"off_scale": "9"}}))
    with pytest.raises(InputError, match="off_scale"):
        read_dataset(path)
