import ast
import json
import sys
from dataclasses import replace

import pytest

from civiq.cli import main
from tests.scoring.harnesses.agreement import ODD, TRICKY
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

HARNESSES = {"inspect": "inspect_ai", "lm-eval": "lm_eval"}


@pytest.fixture
def export(tmp_path, capsys):
    """Run the command on some items, and return its exit status and what it said."""

    def export(items, out, *flags, **more):
        write_dataset(items, dataset := tmp_path / "dataset.jsonl")
        lines = map(json.loads, dataset.read_bytes().splitlines())
        dataset.write_text("".join(json.dumps(line | more) + "\n" for line in lines))
        status = main(["task", str(dataset), f"--out={tmp_path / out}", *flags])
        return status, capsys.readouterr().err

    return export


def code_in(folder):
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.py")}


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_releases_canary_is_kept_and_its_text_stays_out_of_the_code(export, tmp_path, harness):
    flags = [f"--harness={harness}", "--prompts=2", f"--name={TRICKY}"]
    for _ in range(2):
        assert export([replace(ODD, persona=TRICKY)], "a", *flags, canary="canary 123")[0] == 0
    lines = (tmp_path / "a/samples.jsonl").read_text().splitlines()
    assert [json.loads(line)["canary"] for line in lines] == ["canary 123"] * 4
    assert json.loads((tmp_path / "a/key.json").read_text())["canary"] == "canary 123"
    readme = (tmp_path / "a/README.md").read_text()
    assert all(words in readme for words in ("canary 123", "controlled items", "are simulated"))
    assert export([KNOWLEDGE], "b", f"--harness={harness}")[0] == 0
    assert "controlled" not in (tmp_path / "b/README.md").read_text()
    assert code_in(tmp_path / "a") == code_in(tmp_path / "b")


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_task_needs_only_its_harness_and_numpy(export, tmp_path, harness):
    export([VALUE], "task", f"--harness={harness}")
    imported = {
        (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
        for source in code_in(tmp_path / "task").values()
        for node in ast.parse(source).body
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert imported - sys.stdlib_module_names == {HARNESSES[harness], "numpy", "civiq_code"}


def test_inspect_is_the_default_and_kinds_that_are_left_out_are_named(export, tmp_path):
    essay = replace(VALUE, item_id="p", kind="prompt", text="Why?", options=(), shares=None)
    status, said = export([VALUE, essay], "task")
    assert (status, "open text (1)" in said) == (0, True), said
    assert "inspect eval" in (tmp_path / "task/README.md").read_text()


def test_the_first_releases_folder_may_be_written_again(export, tmp_path):
    (tmp_path / "task/civiq_reader").mkdir(parents=True)
    assert export([VALUE], "task")[0] == 0
    assert "holds a task for inspect" in export([VALUE], "task", "--harness=lm-eval")[1]


@pytest.mark.parametrize(
    ("out", "flags", "words"),
    [
        (".", [], "holds other files"),
        ("new", [], "nothing to score"),
        ("new", ["--harness=lm-eval"], "nothing to score"),
        ("new", ["--harness=lm-eval", "--distribution=stated"], "leave --distribution out"),
        ("new", ["--layout=options-last"], "needs --harness lm-eval"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(export, tmp_path, out, flags, words):
    status, said = export([replace(VALUE, shares=None)], out, *flags)
    assert (status, words in said) == (1, True), said
    assert [path.name for path in tmp_path.iterdir()] == ["dataset.jsonl"]


def test_a_storys_questions_are_counted_as_left_out(export):
    details = {"story": "S1", "task": "attitude", "character": "Ana"}
    question = replace(KNOWLEDGE, item_id="S1#1", kind="story_question", details=details)
    status, said = export([VALUE, question], "a")
    assert (status, said.rpartition("Left out: ")[2]) == (0, "story question (1).\n")
