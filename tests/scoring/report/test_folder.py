"""A run's folder is replaced only on request."""

import json

import pytest

import scoring
from tabular.errors import InputError
from tests.llms.faulty_server import chat, serve
from tests.scoring.kinds.dilemma.test_orientation import dilemma
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset


@pytest.fixture
def score(command, tmp_path):
    write_dataset([VALUE, KNOWLEDGE], tmp_path / "d.jsonl")
    (tmp_path / "p.csv").write_text("item_id,reply\nv,Agree\nk,Tulsa\n")
    return lambda *flags: command("score", "d.jsonl", "--out=run", *flags)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_finished_run_is_kept_unless_it_is_scored_again_or_overwritten(score, tmp_path):
    assert score("--predictions=p.csv").returncode == 0
    before = files_in(tmp_path / "run")
    part = ["--predictions=run", "--limit=1"]
    with serve(lambda *_: chat("(1)")) as server:
        for source in (["--base-url", server.url, "--model=m"], ["--predictions=p.csv"], part):
            done = score(*source)
            assert (done.returncode, "--overwrite" in done.stderr) == (1, True)
    assert (server.bodies, files_in(tmp_path / "run")) == ([], before)
    assert score("--predictions=./run/", "--value-threshold=0.1").returncode == 0
    after = files_in(tmp_path / "run")
    assert after["calls.jsonl"] == before["calls.jsonl"]
    assert json.loads(after["scores.json"])["sva"]["threshold"] == 0.1
    assert score("--predictions=p.csv", "--model=new", "--overwrite").returncode == 0
    assert json.loads(files_in(tmp_path / "run")["run.json"])["model"] == "new"


def test_only_its_own_model_goes_on_with_an_incomplete_run(score):
    with serve(lambda *_: chat("(1)")) as server:
        live = ("--base-url", server.url, "--prompts=2")
        assert "incomplete" in score(*live, "--model=m", "--max-calls=2").stderr
        assert "holds an incomplete run of m" in score(*live, "--model=other").stderr
        assert score("--predictions=p.csv", "--model=m").returncode == 1
        assert score(*live, "--model=m").returncode == 0


def test_another_commands_report_is_kept_too(score, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "report.html").write_text("The weights")
    assert "already holds a report.html" in score("--predictions=p.csv").stderr


def test_overwriting_from_python_leaves_no_table_of_the_earlier_run(tmp_path):
    write_dataset([dilemma(0)], tmp_path / "a.jsonl")
    write_dataset([VALUE], tmp_path / "b.jsonl")
    run = tmp_path / "run"
    scoring.score(tmp_path / "a.jsonl", {"D0": "Go"}).save(run)
    (run / "texts.csv").write_text("The user’s own")
    later = scoring.score(tmp_path / "b.jsonl", {"v": "Agree"})
    with pytest.raises(InputError, match="overwrite=True"):
        later.save(run)
    assert {path.name for path in run.glob("*.csv")} == {"dilemmas.csv", "texts.csv"}
    later.save(run, overwrite=True)
    assert {path.name for path in run.glob("*.csv")} == {"texts.csv"}
