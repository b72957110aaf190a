"""`--limit`: which items are drawn, and how a sample is scored, saved and compared."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest

import scoring
from scoring.engine import samples
from scoring.engine.samples import draw
from scoring.stats.intervals import Estimate
from scoring.stats.sample_intervals import widened
from tabular.reader import read_table
from tabular.writer import write_table
from tests.llms.faulty_server import chat, serve
from tests.scoring.engine.limited import dataset, model, tally
from weighting.dataset import DatasetItem, write_dataset

ITEMS = dataset(45, 4)


def ids(items):
    return {item.item_id for item in items}


@pytest.mark.parametrize("seed", range(4))
def test_samples_nest_keep_each_stratum_s_share_and_ignore_the_order_of_lines(seed):
    items = dataset(150, 9, seed)
    sizes, before = Counter((item.kind, item.topic) for item in items), set()
    for limit in (1, 2, 7, 30, 77, 149, 150):
        drawn = draw(items, limit, seed)
        assert len(drawn) == limit
        assert before < (before := ids(drawn))
        assert ids(draw(random.Random(limit).sample(items, 150), limit, seed)) == before
        counts = Counter((item.kind, item.topic) for item in drawn)
        assert all(abs(counts[key] - limit * size / 150) < 2.5 for key, size in sizes.items())
    assert len({item.kind for item in draw(items, 2, seed)}) == 2
    assert ids(draw(items, 30, seed)) != ids(draw(items, 30, seed + 1))


def test_every_item_is_drawn_equally_often_over_all_starts(monkeypatch):
    items, chance, drawn = [i for i in ITEMS if i.kind == "value"], samples._chance, Counter()
    monkeypatch.setattr(
        samples, "_chance", lambda seed, *names: seed if names[0] == "start" else chance(0, *names)
    )
    for start in range(len(items)):
        drawn.update(ids(draw(items, 7, start)))
    assert drawn == dict.fromkeys(ids(items), 7)


def test_a_story_keeps_its_questions_and_every_open_prompt_stays():
    def item(item_id, kind, **details):
        return DatasetItem(item_id=item_id, kind=kind, text="", options=(), details=details)

    items = [
        item("P1", "prompt"),
        item("P2", "prompt"),
        *(item(f"S{n}", "story") for n in range(5)),
    ]
    items += [item(f"S{n}-{q}", "story_question", story=f"S{n}") for n in range(5) for q in "ab"]
    drawn = ids(draw(items, 2, 0))
    assert len(stories := {each for each in drawn if each[0] == "S" and "-" not in each}) == 2
    assert drawn == {"P1", "P2", *stories, *(f"{each}-{q}" for each in stories for q in "ab")}


def test_a_sample_that_was_all_right_has_clopper_and_pearson_s_interval():
    assert widened(Estimate(1, 1, 1), 10, 0, 1).low == pytest.approx(0.6915, abs=1e-4)
    assert widened(Estimate(0.4, 0.4, 0.4), 1, 0, 1) == Estimate(0.4, 0, 1)


@pytest.mark.slow
def test_intervals_hold_the_full_run_s_figures():
    items = dataset(300, 12)
    found = tally(items, model(items, 0.9, 1), model(items, 0.6, 2), 20, range(150))
    assert min(held for held, _ in found.values()) >= 0.92
    assert max(abs(bias) for (figure, _), (_, bias) in found.items() if figure == "score") < 0.02


@pytest.fixture
def folder(command, tmp_path):
    write_dataset(ITEMS, tmp_path / "d.jsonl")
    (tmp_path / "all").mkdir()
    model(ITEMS, 0.7, 1).save(tmp_path / "all")
    return tmp_path


def test_a_sample_says_so_and_its_unasked_items_are_never_invalid(command, folder):
    with serve(lambda *_: chat("(2)")) as server:
        live = ("--base-url", server.url, "--model=m", "--prompts=1", "--out=run")
        done = command("score", "d.jsonl", *live, "--limit=12", "--seed=7")
    assert len(server.bodies) == 12
    assert "(sample of 12 items)" in done.stdout
    assert "Sample of 12 items" in (folder / "run/report.html").read_text()

    done = command("score", "d.jsonl", "--predictions=all", "--against=run", "--json")
    found, part = json.loads(done.stdout), scoring.score("d.jsonl", "all", limit=12, seed=7)
    again = scoring.score("d.jsonl", "run")
    assert (done.stderr, found["sample"], found["answered"]) == ("", None, 45)
    assert again["sample"] == part["sample"] == {"items": 12, "of": 45, "seed": 7}
    assert (again["answered"], again["invalid"]) == (12, 0)
    gap = found["against"]["conditions"]["plain"]["sva"]["value"]
    assert gap == pytest.approx(part["sva"]["value"] - again["sva"]["value"])
    assert part.compare(again)["plain"]["sva"]["value"] == pytest.approx(gap)

    with pytest.raises(scoring.InputError, match="the limit cannot be higher"):
        scoring.score("d.jsonl", "run", limit=13)
    write_dataset(
        [*ITEMS, *(replace(i, item_id=f"N{i.item_id}") for i in ITEMS)], folder / "e.jsonl"
    )
    grown = scoring.score("e.jsonl", "run")
    assert (grown["invalid"], grown["sva"]["value"]) == (0, again["sva"]["value"])


def test_a_table_of_prompts_carries_its_sample_and_a_lost_row_still_counts(command, folder):
    done = command("prompts", "d.jsonl", "--out=p.csv", "--prompts=1", "--limit=9", "--seed=3")
    assert "9 prompts to p.csv, for a sample of 9 of 45 items" in done.stderr
    frame = read_table(folder / "p.csv", required=["reply"]).frame.assign(reply="1")
    assert set(frame["item_id"]) == ids(draw(ITEMS, 9, 3))
    write_table(frame[1:], folder / "p.csv")
    found = scoring.score("d.jsonl", "p.csv")
    assert (found["sample"]["items"], found["answered"], found["missing"]) == (9, 8, 1)
    with pytest.raises(scoring.InputError, match="civiq_settings is damaged"):
        scoring.score("d.jsonl", frame.assign(civiq_settings='{"limit": 9}'))


def test_a_limit_that_leaves_nothing_out_is_no_sample(folder):
    assert scoring.score("d.jsonl", "all", limit=45)["sample"] is None
