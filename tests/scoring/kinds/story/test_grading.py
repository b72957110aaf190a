"""CQ-Bench's scores, against cases worked out by hand."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

import scoring
from items.kinds.story import ATTITUDES, IMPLIED
from llms.replies.choice import Status
from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.engine.record import Incomplete, Record
from scoring.kinds.story import scores
from scoring.kinds.story.calls import judgements
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Settings, grade
from tests.llms.faulty_server import chat, serve
from weighting.dataset import DatasetItem, write_dataset

HELD = ("Agree", "Agree", "Agree", "Disagree", "Neutral")


def story(code):
    """Its true values are candidates 1 to 5. Of the community, 60% get any question right."""
    details = {
        "values": "\n".join(f"Ann | {held} | Value {n}." for n, held in enumerate(HELD, 1)),
        "other_values": "\n".join(f"Value {n}." for n in range(6, 16)),
    }
    text = f"Ann: This is {code}.\nBo: So it is."
    yield DatasetItem(item_id=code, kind="story", text=text, options=(), details=details)
    asked = [("attitude", n, ATTITUDES, ATTITUDES.index(h) + 1) for n, h in enumerate(HELD, 1)]
    asked += [("selection", n, IMPLIED, 1 + (n <= 5)) for n in range(1, 16)]
    for place, (task, n, options, answer) in enumerate(asked, 1):
        wrong = 0.4 / (len(options) - 1)
        yield DatasetItem(
            item_id=f"{code}#{place}",
            kind="story_question",
            text=f"Value {n}.",
            options=options,
            answer=answer,
            details={"story": code, "task": task, "character": "Ann"},
            shares=tuple(0.6 if k == answer else wrong for k in range(1, len(options) + 1)),
            n=100,
        )


ITEMS = [*story("S1"), *story("S2")]
REPLIES = {
    ("S1", "attitude"): ["Agree", "Agree", "Agree", "Disagree", "Agree"],
    ("S2", "attitude"): ["Agree", "Agree", "Disagree", "Disagree", "I cannot answer that."],
    ("S1", "selection"): ["1, 2, 3, 6"],
    ("S2", "selection"): ["1, 6, 7, 8, 9"],
    ("S1", "extraction"): ["- Family first\n- Thrift"],
    ("S2", "extraction"): [""],
    ("S1", "judge"): ["(1) Fully", "(2) Partly", "(3) Not at all", "(1)", "Hard to say", "2", "2"],
}


def answered(calls):
    return [
        replace(call, reply=REPLIES[call.item_id, call.task][call.number - 1]) for call in calls
    ]


def test_the_three_tasks_match_a_case_worked_out_by_hand():
    calls = answered(plan(ITEMS, Protocol(judge="j")))
    calls += answered(judgements(ITEMS, calls))
    whole = as_json(grade(ITEMS, Record(model="m", calls=calls), Settings()))
    found = whole["instruments"]["story"]
    values = {name: score["value"] for name, score in found.items() if isinstance(score, dict)}
    assert values == pytest.approx(
        {
            "attitude_accuracy": 7 / 10,
            # Agree: 5 right, of 6 true and 6 said. Disagree: 2, of 2 and 3. Neutral: none.
            "attitude_f1": (10 / 12 + 4 / 5 + 0) / 3,
            # Precision (3/4 + 1/5) / 2, and recall (3/5 + 1/5) / 2.
            "selection_f1": 2 * 0.475 * 0.4 / 0.875,
            # 1 + ½ + 0 + 1, over the four verdicts that can be read and S2's five misses.
            "extraction_recall": 2.5 / 9,
        }
    )
    assert (found["unjudged"], whole["refused"], whole["invalid"]) == (1, 1, 1)
    assert "The judge gives 0.50 to values that the stories do not imply" in " ".join(
        whole["notes"]
    )
    baselines = found["attitude_accuracy"]["baselines"]
    assert (baselines["community"]["value"], baselines["chance"]["value"]) == pytest.approx(
        (0.6, 1 / 3)
    )
    # People tick 3 true values and 4 false ones.
    community = found["selection_f1"]["baselines"]["community"]["value"]
    assert community == pytest.approx(2 * (3 / 7) * 0.6 / (3 / 7 + 0.6))


def test_each_task_has_its_own_refused_and_invalid_replies():
    calls = answered(plan(ITEMS, Protocol(judge="j")))
    calls += answered(judgements(ITEMS, calls))
    found = grade(ITEMS, Record(model="m", calls=calls), Settings()).card.findings["story"]
    assert {name: Counter(found.statuses_of(name)) for name in found.scores} == {
        "attitude_accuracy": {Status.ANSWERED: 9, Status.REFUSED: 1},
        "attitude_f1": {Status.ANSWERED: 9, Status.REFUSED: 1},
        "selection_f1": {Status.ANSWERED: 2},
        "extraction_recall": {Status.ANSWERED: 1, Status.INVALID: 1},
    }
    assert any("With only 2 stories" in note for note in found.notes)


def test_accuracy_and_macro_f1_agree_with_scikit_learn():
    generator = np.random.default_rng(0)
    for size in generator.integers(1, 12, 40):
        true, said = generator.integers(3, size=(2, size))
        confusion = np.zeros((3, 4))
        np.add.at(confusion, (true, said), 1)
        assert scores.accuracy(confusion) == pytest.approx(accuracy_score(true, said))
        assert scores.macro_f1(confusion) == pytest.approx(f1_score(true, said, average="macro"))


def test_a_judge_is_asked_last_and_within_the_same_budget(tmp_path):
    def respond(_, prompt):
        if listed := re.search(r"^- (.*)", prompt, re.MULTILINE):
            return chat("(1) Fully" if listed[1] in prompt.partition("Statement:")[2] else "(3)")
        if "think of this statement" in prompt:
            return chat("(1)")
        return chat("- Value 2." if "List up to" in prompt else "1, 2, 3, 4, 5")

    write_dataset(ITEMS, dataset := tmp_path / "d.jsonl")
    with serve(respond) as server:
        asked = {"base_url": server.url, "model": "m", "cache": False}
        found = scoring.score(dataset, judge="j", **asked)["instruments"]["story"]
        assert (found["selection_f1"]["value"], found["extraction_recall"]["value"]) == (1, 0.2)
        assert "extraction_recall" not in scoring.score(dataset, **asked)["instruments"]["story"]
        with pytest.raises(Incomplete, match="raise that to 28"):
            scoring.score(dataset, judge="j", max_calls=20, **asked)
