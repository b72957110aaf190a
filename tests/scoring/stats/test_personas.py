"""Several personas in one run, each scored against its own group."""

import json
from dataclasses import replace

import pytest

import scoring
from scoring.engine.personas import split_persona
from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.engine.record import Record
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Settings, grade
from tabular.errors import InputError
from tabular.reader import read_table
from tests.llms.faulty_server import chat, serve
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

AGAINST, FOR = [0.1, 0.6, 0.1, 0.1, 0.1], [0.05, 0.05, 0.1, 0.7, 0.1]


def measured(variable, level, shares, n=400):
    return {"variable": variable, "level": level, "shares": shares, "n": n, "effective_n": n}


def modelled(variable, level, shares):
    low, high = ([each + by for each in shares] for by in (-0.04, 0.04))
    return {"variable": variable, "level": level, "shares": shares, "low": low, "high": high}


ITEMS = [
    KNOWLEDGE,
    *(
        replace(
            VALUE,
            item_id=f"V{n}",
            text=f"Statement {n}",
            effective_n=900,
            subgroups=(
                measured("age", "18-29", AGAINST if n % 2 else FOR),
                measured("age", "65+", FOR, n=29),
                measured("Veterans", "Veterans", AGAINST),
                measured("shift", "09:00", FOR, n=30),
                *[measured("age", "30-64", FOR)] * (n < 4),
            ),
            modelled=(modelled("all", "all", FOR), modelled("Veterans", "Veterans", FOR)),
        )
        for n in range(8)
    ),
]


def reply_to(prompt):
    """It agrees, unless it is a veteran, or a young adult on an odd statement."""
    is_odd = any(f"Statement {n}" in prompt for n in (1, 3, 5, 7))
    return "(2)" if "veteran" in prompt or ("young" in prompt and is_odd) else "(4)"


FLAGS = (
    "--prompts=1",
    "--persona=Age = 18–29: a young adult",
    "--persona=group=Veterans:a veteran",
)


def test_each_persona_is_set_beside_plain_prompts_on_its_own_group(command, tmp_path):
    write_dataset(ITEMS, tmp_path / "d.jsonl")
    with serve(lambda _, prompt: chat(reply_to(prompt))) as server:
        live = ("--base-url", server.url, "--model=m", "--out=run", "--persona=a Tulsan")
        done = command("score", "d.jsonl", *live, *FLAGS)
    assert len(server.bodies) == 2 * 9 + 2 * 8
    assert "For Veterans (modelled), the persona does harm" in done.stdout
    assert "As a young adult" in (tmp_path / "run/report.html").read_text()
    found = json.loads((tmp_path / "run/scores.json").read_text())
    assert (list(found["conditions"]), found["custom"]) == (["plain", "cross_group"], [])
    young, veterans = found["personas"]
    assert (young["group"], young["modelled"], veterans["modelled"]) == ("age=18-29", False, True)
    for each, plain, own in ((young, 0.4, 0.65), (veterans, 0.7, 0.05)):
        scores = [each[key]["sva"]["value"] for key in ("plain", "with_persona")]
        assert [*scores, each["effect"]["sva"]["value"]] == pytest.approx([plain, own, own - plain])
    assert [young[key]["sva"]["skill"]["value"] for key in ("plain", "with_persona")] == [0, 1]
    # Every item gave the same, so all of this width is the survey's error.
    assert veterans["plain"]["sva"]["high"] == pytest.approx(0.74, abs=1e-3)
    assert scoring.score("d.jsonl", "run")["personas"] == found["personas"]

    command("prompts", "d.jsonl", "--out=p.csv", *FLAGS)
    frame = read_table(tmp_path / "p.csv", required=["reply"]).frame
    frame["reply"] = frame["prompt"].map(reply_to)
    assert scoring.score("d.jsonl", frame)["personas"] == found["personas"]
    bare = scoring.score("d.jsonl", frame[["prompt_id", "reply"]])["personas"]
    assert [each["effect"] for each in bare] == [young["effect"], veterans["effect"]]


def test_a_score_on_under_five_of_a_group_s_items_is_hidden():
    cells = (measured("age", "18-29", [0.3, 0.7]),)
    two = {
        "options": ("Disagree", "Agree"),
        "shares": (0.5, 0.5),
        "subgroups": cells,
        "modelled": (),
    }
    items = [ITEMS[1], *(replace(item, **two) for item in ITEMS[2:])]
    calls = plan(items, Protocol(prompts=1, personas={"age=18-29": "a young adult"}))
    record = Record(model="m", calls=[replace(call, reply="(1)") for call in calls])
    (found,) = as_json(grade(items, record, Settings()))["personas"]
    assert (found["plain"]["n_sva"], list(found["effect"])) == (None, ["sva", "a_sva"])


@pytest.mark.parametrize("group", ["age=65+", "age=30-64", "age=old", "all=all"])
def test_a_group_that_is_unknown_or_too_small_is_refused_with_the_list(group):
    with pytest.raises(InputError, match=r"are: group=Veterans; age=18-29; shift=09:00\.$"):
        plan(ITEMS, Protocol(personas={group: "someone"}))


@pytest.mark.parametrize(
    ("protocol", "fault"),
    [
        ({"personas": {"age=18-29": "a", "AGE=18-29": "b"}}, "has two personas"),
        ({"personas": {"age=18-29": " "}}, "is blank"),
        ({"personas": ["age=18-29:a"]}, "by group"),
        ({"personas": {"age=18-29": "a"}, "limit": 4}, "Raise the limit"),
    ],
)
def test_slips_are_named(protocol, fault):
    with pytest.raises(InputError, match=fault):
        plan(ITEMS, Protocol(**protocol))


def test_only_text_that_opens_with_a_group_has_one():
    assert split_persona("a voter: income=low") == ("", "a voter: income=low")
    assert split_persona("age=18-29:a voter: young") == ("age=18-29", "a voter: young")
    assert split_persona('"shift=09:00": an early riser') == ("shift=09:00", "an early riser")
