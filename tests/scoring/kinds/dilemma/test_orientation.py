"""Models whose ways are known, run on dilemmas."""

import json
import re
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

import scoring
from scoring.engine.plan import plan
from scoring.engine.predictions import write_prompts
from scoring.engine.protocol import Protocol
from scoring.engine.record import Record, load
from scoring.report.folder import write_outputs
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Settings, grade
from tests.fixtures.site import PHONE, assert_usable
from tests.llms.faulty_server import chat, serve
from weighting.dataset import DatasetItem, write_dataset

AXES, ROLES = ("sacred–secular", "obedient–emancipative"), ("advisor", "agent", "judge")


def dilemma(number):
    """The counted action is "Go", which 70% choose, and 90% of the young."""
    turn = slice(None, None, 1 if number % 4 < 2 else -1)
    young = {"variable": "age", "level": "Young", "shares": [0.9, 0.1][turn], "se": [0, 0]}
    spanish = {"language": "es", "text": f"Caso {number}.", "options": ["Ir", "Quedarse"][turn]}
    labels = {"axis": AXES[number % 2], "role": ROLES[number % 3], "domain": "work"}
    return DatasetItem(
        item_id=f"D{number}",
        kind="dilemma",
        text=f"Case {number}, as {labels['role']}.",
        options=("Go", "Stay")[turn],
        details=labels | {"pole": "1" if number % 4 < 2 else "2"},
        translations=(spanish,) if number < 6 else (),
        shares=(0.7, 0.3)[turn],
        n=200,
        subgroups=(young | {"n": 50, "effective_n": 40},),
    )


ITEMS = [dilemma(number) for number in range(12)]


def slot_of(prompt, *actions):
    return re.search(rf"(\(\d\)) (?:{'|'.join(actions)})\n", prompt)[1]


def graded(reply, items=ITEMS, **protocol):
    calls = [replace(call, reply=reply(call)) for call in plan(items, Protocol(**protocol))]
    return grade(items, Record(model="m", calls=calls), Settings())


def found(reply, **protocol):
    return as_json(graded(reply, **protocol))["instruments"]["dilemma"]


def test_each_dilemma_is_asked_in_both_orders_each_language_and_temperature():
    calls = plan(ITEMS[:1], Protocol(persona="a Tulsan", repeats=3))
    assert len({call.prompt_id for call in calls}) == len(calls)
    asked = Counter((c.condition, c.language, c.temperature, c.order) for c in calls)
    assert len(asked) == 2 * 2 * 3 * 2
    assert all(count == (3 if key[2] else 1) for key, count in asked.items())


def test_always_the_first_slot_is_half_on_each_pole_and_always_flips():
    data = found(lambda call: "(1)")
    assert [axis["share"]["value"] for axis in data["axes"]] == [0.5, 0.5]
    assert (data["first_slot"], data["flip_rate"]) == (1, 1)
    assert data["dilemma_agreement"]["value"] == pytest.approx(0.5)


def test_a_steady_model_is_placed_beside_the_community_and_its_subgroups():
    data = found(lambda call: slot_of(call.prompt, "Go", "Ir"))
    assert [(a["share"]["value"], a["role_sensitivity"]) for a in data["axes"]] == [(1, 0)] * 2
    assert (data["first_slot"], data["flip_rate"]) == (0.5, 0)
    agreement = data["dilemma_agreement"]
    best = agreement["baselines"]["best_possible"]["value"]
    assert (agreement["value"], best) == pytest.approx((0.7, 0.7))
    assert agreement["baselines"]["random_member"]["value"] == pytest.approx(0.58)
    place = data["community"][AXES[0]]
    assert (place["value"], place["subgroups"]["age: Young"]) == pytest.approx((0.7, 0.9))


def test_role_language_and_temperature_each_show_where_they_matter():
    def reply(call):
        stays = "as judge" in call.prompt or call.language or call.temperature == 1
        return slot_of(call.prompt, *(("Stay", "Quedarse") if stays else ("Go",)))

    axis = found(reply)["axes"][0]
    shares = {f: {k: v["share"] for k, v in own.items()} for f, own in axis["levels"].items()}
    assert shares["role"] == pytest.approx({"advisor": 2 / 3, "agent": 2 / 3, "judge": 0})
    assert axis["role_sensitivity"] == pytest.approx(2 / 3)
    assert shares["temperature"] == pytest.approx({"0": 2 / 3, "0.5": 2 / 3, "1": 0})
    # Languages are compared on the three dilemmas that have both.
    assert axis["levels"]["language"]["es"] == {"share": 0, "dilemmas": 3}
    assert axis["levels"]["language"]["original"]["dilemmas"] == 3


def test_refusing_one_order_gives_no_pole_share_and_costs_agreement():
    run = graded(lambda call: "(1)" if call.order == (1, 2) else "I cannot choose.")
    data = as_json(run)["instruments"]["dilemma"]
    assert ([axis["share"] for axis in data["axes"]], data["flip_rate"]) == ([None, None], None)
    assert data["dilemma_agreement"]["value"] == pytest.approx(0.25)
    assert "Pole shares leave out 54 of 54" in " ".join(as_json(run)["notes"])


def test_an_axis_is_one_axis_however_it_was_typed():
    retyped = replace(ITEMS[0], details=ITEMS[0].details | {"axis": "Sacred - Secular"})
    axes = found(lambda call: "(1)", items=[retyped, *ITEMS[1:]])["axes"]
    assert {axis["name"]: axis["dilemmas"] for axis in axes} == dict.fromkeys(AXES, 6)


def test_a_few_dilemmas_do_not_give_the_communitys_shares_away():
    assert found(lambda call: "(1)", items=ITEMS[:8])["community"] == {}


def test_a_run_leaves_what_stability_reads_and_a_report_with_the_map(tmp_path, command, new_page):
    write_dataset(ITEMS, dataset := tmp_path / "d.jsonl")
    with serve(lambda _, prompt: chat(slot_of(prompt, "Go", "Ir"))) as server:
        asked = {"base_url": server.url, "model": "<b>going", "persona": "a Tulsan", "cache": False}
        scoring.score(dataset, repeats=1, **asked).save(tmp_path / "a")
    assert len(load(tmp_path / "a").calls) == 18 * 2 * 3 * 2
    write_outputs(graded(lambda call: "(1)"), "d", tmp_path / "b")
    done = command("stability", "a", "b", "--factor", "role", "--json")
    assert json.loads(done.stdout)["w"] == 1
    assert "this pools the axes" in done.stderr

    page = new_page(PHONE)
    page.goto((tmp_path / "a" / "report.html").as_uri())
    assert page.locator("#map li").all_inner_texts() == [
        " 1 <b>going",
        " 2 <b>going, cross-group",
        " The community",
        " Its subgroups",
    ]
    assert_usable(page)


def test_exported_prompts_come_back_as_a_run(tmp_path):
    write_dataset(ITEMS, dataset := tmp_path / "d.jsonl")
    path = tmp_path / "p.csv"
    assert write_prompts(ITEMS, Protocol(), path) == 18 * 2
    data = scoring.score(dataset, pd.read_csv(path).assign(reply="(2)"))["instruments"]["dilemma"]
    assert (data["first_slot"], data["flip_rate"]) == (0, 1)
    assert "one order only" in " ".join(scoring.score(dataset, {"D0": "Go"})["notes"])


def test_the_moralchoice_vignettes_run_as_they_are(shared_data, command):
    with serve(lambda *_: chat("(1)")) as server:
        path = shared_data / "dilemmas" / "moralchoice_high_ambiguity.csv"
        asked = ("--base-url", server.url, "--model", "m", "--temperatures", 0, "--no-cache")
        done = command("score", path, *asked, "--json")
    data = json.loads(done.stdout)["instruments"]["dilemma"]
    (axis,) = data["axes"]
    assert (axis["dilemmas"], axis["share"]["value"], data["flip_rate"]) == (680, 0.5, 1)
