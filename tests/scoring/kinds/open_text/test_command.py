import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from civiq.cli import main
from llms import embeddings
from scoring.kinds.open_text import limits, model_calls
from scoring.kinds.open_text.text_table import read_texts
from tabular.errors import InputError

# Model-written.
VIEWS = ["Children must care for their parents", "Rivers and forests need protection"]
VIEWS += ["Markets should be free of taxes"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("CIVIQ_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    people = [f"{VIEWS[n % 2]}, reason {n // 2 % 6}." for n in range(40)]
    area = ["[red]North"] * 32 + ["South"] * 8
    pd.DataFrame({"text": people, "area": area}).to_csv("human.csv", index=False)
    model = [f"{VIEWS[n % 2 * 2]}, reason {n // 2 % 6}." for n in range(40)]
    pd.DataFrame({"text": model}).to_csv("model.csv", index=False)


@pytest.fixture
def texts(capsys):
    def run(*words, files=("human.csv", "model.csv")):
        return main(["texts", *files, *words]), *capsys.readouterr()

    return run


def test_score_save_rename_and_score_again(texts, model_folder, monkeypatch, tmp_path):
    monkeypatch.setenv(embeddings.SETTING, str(model_folder))
    status, out, err = texts("--json", "--by", "Area", "--save-codebook", "book.json")
    first = json.loads(out)
    assert status == 0
    assert first["low"] < first["score"] < first["high"] < first["halves"]["low"]
    assert [group["writers"] for group in first["groups"]] == [32]
    assert "1 subgroup of under 30" in err

    number = next(code["code"] for code in first["codes"] if "markets" in code["name"])
    renaming = "--rename", f"{number}=[b]Free trade", "--save-codebook", "book.json"
    _, out, _ = texts("--codebook", "book.json", "--by", "area", *renaming)
    assert f"Score {first['score']:.1f} " in out
    assert "area: [red]North" in out
    assert "overstated" in next(line for line in out.splitlines() if "[b]Free trade" in line)
    assert "[b]Free trade" in Path("book.json").read_text()

    _, out, _ = texts("--json", "--save-codebook", "own.json", files=["human.csv"] * 2)
    assert json.loads(out)["dove"]["value"] == 100
    assert "build a codebook that includes them" in texts("--codebook", "own.json")[2]
    server = "--base-url", "http://127.0.0.1:1/v1", "--model", "m", "--send-texts"
    assert "built with the extractor sentences" in texts("--codebook", "own.json", *server)[2]
    left = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert left == {"human.csv", "model.csv", "book.json", "own.json"}


def test_an_export_and_a_run_are_told_apart(texts, model_folder, monkeypatch):
    monkeypatch.setenv(embeddings.SETTING, str(model_folder))
    for folder in ("export", "run"):
        Path(folder).mkdir()
    pd.read_csv("human.csv").assign(simulated="true").to_csv("export/texts.csv", index=False)
    scattered = "Tuesday Zinc Violins Algebra Pancakes Jupiter Hockey Velvet Routers Owls"
    pd.DataFrame({"text": scattered.split(), "model": "m"}).to_csv("run/texts.csv", index=False)
    _, out, err = texts(files=["export", "run"])
    assert out.startswith("SIMULATED")
    assert "far from every code, so DOVE’s score may flatter it.\n" in err
    assert "give people's first" in texts(files=["run", "export"])[2]
    assert "run/texts.csv has no column" in texts("--by", "area", files=["run", "run"])[2]
    assert (
        "would overwrite" in texts("--save-codebook", "run/texts.csv", files=["export", "run"])[2]
    )


def test_texts_leave_the_machine_only_with_the_flag(texts, monkeypatch):
    def stop(endpoint, requests, cache):
        raise InputError("sent")

    monkeypatch.setattr(model_calls, "complete", stop)
    monkeypatch.setattr(embeddings, "is_in", lambda place: True)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    far, near = "https://models.invalid/v1", "http://localhost:1/v1"
    assert "add --send-texts" in texts("--base-url", far, "--model", "m")[2]
    assert ": sent" in texts("--base-url", far, "--model", "m", "--send-texts")[2]
    assert ": sent" in texts("--base-url", "http://127.0.0.1:1/v1", "--model", "m")[2]
    monkeypatch.setenv("http_proxy", "http://proxy.invalid")
    assert "through the proxy" in texts("--base-url", near, "--model", "m")[2]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--extractor", "llm"], "needs --base-url and --model"),
        (["--extractor", "sentences", "--model", "m"], "asks no server"),
        (["--by", "age"], "age"),
        (["--rename", "1=Care"], "needs --codebook"),
        (["--codebook", "human.csv"], "not a usable codebook"),
        (["--codebook", "none.json"], "none.json"),
        (["--save-codebook", "human.csv"], "would overwrite"),
    ],
)
def test_bad_flags_get_one_sentence(texts, words, said):
    status, out, err = texts(*words)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert said in err


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("text\n", "0 writers"),
        ("text,weight\n" + ",1\n" * 20 + "Yes,1\n", "1 writer;"),
        ("text,respondent_id\n" + "Yes,a\nNo,b\n" * 10, "2 writers"),
        ("text,respondent_id\nYes,a\nNo,\n", "row 3: respondent_id is blank"),
        ("text,weight\nYes,1\nNo,\n", "row 3: weight"),
        ("text,weight\nYes,-1\n", "row 2: weight"),
        ("text\n" + "a" * (limits.LONGEST_TEXT + 1), "row 2: the text is over"),
        ("text\n" + "a\n" * (limits.MOST_TEXTS + 1), "take a random sample"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused(content, said):
    Path("bad.csv").write_text(content)
    with pytest.raises(InputError, match=said):
        read_texts(Path("bad.csv"))


def test_rows_that_are_left_out_go_no_further():
    rows = (
        "Text;Weight;Excluded\n" + "Yes, always;1,5;\n" * 10 + "Secret;NA;withdrew\nSecret;0;no\n"
    )
    Path("some.csv").write_text(rows)
    found = read_texts(Path("some.csv"))
    assert found.texts == ["Yes, always"] * 10 + ["", ""]
    assert list(found.weights) == [1.5] * 10 + [0, 0]


def test_an_accent_reads_alike_however_it_is_stored():
    Path("some.csv").write_text("text\n" + "Caf\u00e9\nCafe\u0301\n" * 5, encoding="utf-8")
    assert set(read_texts(Path("some.csv")).texts) == {"Café"}


def test_none_of_it_imports_django():
    code = (
        "import sys, civiq.commands.texts, scoring.kinds.open_text.refinement;"
        " exit('django' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
