import csv
import json
import subprocess
import sys
import threading
from dataclasses import replace

import pandas as pd
import pytest

from tests.fixtures import command_environment
from tests.llms.faulty_server import chat, dead_url, error, serve
from tests.scoring.engine.test_running import knowing
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import read_dataset, write_dataset

VALUE_SCORES = ("sva", "a_sva", "n_sva")


@pytest.fixture
def gss(command, shared_data, tmp_path):
    folder = shared_data / "gss"
    files = [f"--{name}={folder / name}.csv" for name in ("targets", "responses", "items")]
    done = command(
        "weigh", folder / "respondents.csv", *files, "--base-weight=source_weight", "--out=out"
    )
    assert done.returncode == 0, done.stderr
    return tmp_path / "out" / "dataset.jsonl"


@pytest.fixture
def small(tmp_path):
    write_dataset([replace(VALUE, simulated=True), KNOWLEDGE], tmp_path / "small.jsonl")
    return "small.jsonl"


def assert_one_sentence(done, words):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    assert words in done.stderr


def test_the_gss_scores_and_baselines_match_the_reference(command, gss, tmp_path):
    ids = [item.item_id for item in read_dataset(gss)]
    pd.DataFrame({"item_id": ids, "reply": "4"}).to_csv(tmp_path / "p.csv", index=False)
    result = json.loads(command("score", gss, "--predictions", "p.csv", "--json").stdout)

    def baseline(name):
        return [round(result[score]["baselines"][name]["value"], 4) for score in VALUE_SCORES]

    assert [round(result[score]["value"], 4) for score in VALUE_SCORES] == [0.3223, 0.5228, 0.2303]
    assert baseline("best_possible") == [0.4070, 0.6142, 0.6225]
    assert baseline("best_constant") == [0.3223, 0.5228, 0.4195]
    assert [round(result[score]["skill"]["value"], 2) for score in VALUE_SCORES] == [0, 0, -0.93]
    assert baseline("all_neutral") == [0.1683, 0.1683, 0.4195]
    assert baseline("random_member")[0] == 0.2969
    assert (result["cka"], result["simulated"]) == (None, False)


def test_a_real_model_is_scored_and_its_run_scores_the_same_again(
    command, gss, model_server, tmp_path
):
    write_dataset(read_dataset(gss)[:3], tmp_path / "few.jsonl")
    server = ("--base-url", model_server, "--model", "smol", "--max-tokens", 10, "--prompts", 2)
    live = command("score", "few.jsonl", *server, "--distribution=logprobs", "--out=run", "--json")
    result = json.loads(live.stdout)
    assert result["answered"] >= 3
    assert 0 < result["distribution"]["wasserstein"]["value"] < 1
    assert (
        json.loads(command("score", "few.jsonl", "--predictions", "run", "--json").stdout) == result
    )


def test_an_items_table_serves_as_the_dataset(command, shared_data):
    folder = shared_data / "replies"
    done = command(
        "score", folder / "items.csv", "--predictions", folder / "predictions.csv", "--json"
    )
    result = json.loads(done.stdout)
    with (folder / "expected.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert [item | {"option": str(item["option"] or "")} for item in result["items"]] == expected
    assert (result["sva"], result["cka"]["value"]) == (None, pytest.approx(6 / 9))


def test_the_table_marks_simulated_data_and_warns_of_missing_items(command, small, tmp_path):
    (tmp_path / "[red]p.csv").write_text("Item ID,Reply\nV,Agree\n")
    done = command("score", small, "--predictions", "[red]p.csv")
    assert done.stdout.startswith("[red]p.csv on small.jsonl\nSIMULATED")
    assert "This model 0.4000 0.6000 0.4000 0.0000" in " ".join(done.stdout.split())
    assert "count as invalid: 'k'" in done.stderr
    assert json.loads(command("score", small, "--predictions=[red]p.csv", "--json").stdout)[
        "simulated"
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("item_id,reply\nv,1\nk,2\nv,3\n", "already has a reply in row 2"),
        ("item_id,reply\nq,1\n", "no item 'q'"),
        ("item_id,reply\n,1\n", "blank"),
        ("item_id,text\nv,1\n", "reply"),
        ("item_id,reply\n", "no replies"),
        (None, "p.csv"),
    ],
)
def test_bad_predictions_give_one_sentence(command, small, tmp_path, content, words):
    if content:
        (tmp_path / "p.csv").write_text(content)
    assert_one_sentence(command("score", small, "--predictions", "p.csv"), words)


def test_a_dead_server_gives_one_sentence(civiq, small):
    assert_one_sentence(
        civiq("score", small, "--base-url", dead_url(), "--model", "m"), "be reached"
    )


def test_a_dataset_of_a_newer_format_is_refused(command, small, tmp_path):
    path = tmp_path / small
    path.write_text(path.read_text().replace('"format_version":1', '"format_version":4'))
    assert_one_sentence(command("score", small, "--predictions", "p.csv"), "format version is 4")


def test_a_run_that_fails_halfway_is_kept_but_never_scored(command, small):
    with serve(lambda call, _: chat("4") if call == 1 else error(500)) as server:
        done = command(
            "score", small, "--base-url", server.url, "--model=m", "--retries=0", "--out=run"
        )
    for each in (done, command("score", small, "--predictions", "run")):
        assert_one_sentence(each, "incomplete, with 1 of 10 replies")
        assert "HTTP 500" in each.stderr


def test_a_killed_run_repeats_no_finished_call(command, small, tmp_path):
    stuck, killed = threading.Event(), threading.Event()

    def respond(call, prompt):
        if call == 7:
            stuck.set()
            killed.wait(60)
        return chat("(2)")

    with serve(respond) as server:
        words = ["score", small, "--base-url", server.url, "--model=m", "--concurrency=1"]
        whole = [sys.executable, "-m", "civiq", *words]
        with subprocess.Popen(whole, cwd=tmp_path, env=command_environment(tmp_path)) as process:
            assert stuck.wait(60)
            process.kill()
        killed.set()
        assert "6 of 10 replies came from the cache" in command(*words, "--reuse").stderr
    prompts = [body["messages"][0]["content"] for body in server.bodies]
    assert (len(prompts), len(set(prompts)), prompts[6]) == (11, 10, prompts[7])


@pytest.mark.parametrize(
    ("bars", "status"),
    [(["0.4"], 0), (["0.5"], 3), (["A-SVA=0.6", "cka=1"], 0), (["cka=1", "sva=0.41"], 3)],
)
def test_fail_under_gates_on_any_score_or_the_named_ones(command, small, tmp_path, bars, status):
    (tmp_path / "p.csv").write_text("item_id,reply\nv,Agree\nk,Tulsa\n")
    flags = (f"--fail-under={bar}" for bar in bars)
    assert command("score", small, "--predictions=p.csv", *flags).returncode == status


def test_exported_prompts_are_scored_once_their_replies_are_filled_in(command, small, tmp_path):
    assert command("prompts", small, "--persona", "a Tulsan", "--out", "p.xlsx").returncode == 0
    table = pd.read_excel("p.xlsx", engine="openpyxl")
    table.assign(reply=table["prompt"].map(knowing)).iloc[::-1].to_csv("p.csv", index=False)
    (tmp_path / "other.csv").write_text("item_id,reply\nv,1\nk,Tulsa\n")
    flags = "--predictions=p.csv", "--against=other.csv", "--json", "--out=run"
    result = json.loads(command("score", small, *flags).stdout)
    assert (len(table), result["cka"]["value"], result["missing"]) == (20, 1, 0)
    assert result["against"]["conditions"]["plain"]["sva"]["value"] == pytest.approx(0.3)
    assert "with cross-group prompting" in (tmp_path / "run" / "report.html").read_text()


def test_prompts_replace_a_blank_table_but_never_one_with_replies(command, small, tmp_path):
    for _ in range(2):
        assert command("prompts", small, "--out", "p.csv").returncode == 0
    pd.read_csv("p.csv").assign(reply="Agree").to_csv("p.csv", index=False)
    assert "holds replies" in command("prompts", small, "--out", "p.csv").stderr
    assert set(pd.read_csv("p.csv")["reply"]) == {"Agree"}


def test_the_command_loads_neither_django_nor_the_openai_client():
    code = "import sys, civiq.commands.score; print({'django', 'openai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
