"""The files, the report and the terminal."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from civiq.cli import main
from tabular.errors import InputError
from tests.weighting.files import (
    AGE_TARGETS,
    ITEMS,
    RESPONDENTS,
    RESPONSES,
    TARGETS,
    weigh,
    weights_only,
    with_column,
    write_study,
)
from weighting.outputs import FILES, write_outputs
from weighting.pipeline import Inputs, Options, weigh_files
from weighting.report.charts import diverging
from weighting.report.page import render_report

COMMAND = ["weigh", "respondents.csv", "--targets", "targets.csv", "--out", "out"]
COMMAND += ["--responses", "responses.csv", "--items", "items.csv"]


def contents(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


@pytest.mark.parametrize("simulated", [True, False])
def test_every_output_says_simulated_exactly_when_someone_is(tmp_path, civiq, simulated):
    flags = [simulated] + [False] * 7
    people = with_column(RESPONDENTS, "simulated", flags)
    write_study(tmp_path, respondents=people, items=with_column(ITEMS, "topic", ["Rent", ""]))
    result = civiq(*COMMAND, "--by", "sex", "--modelled", "--replicates", 2)
    files = contents(tmp_path / "out")
    assert set(files) == set(FILES) - {"waves.csv", "changes.csv"}
    for line in files.pop("dataset.jsonl").splitlines():
        assert json.loads(line)["simulated"] is simulated
    for text in (result.stdout, *files.values()):
        assert ("simulated" in text) is simulated


def test_a_list_of_variables_may_be_given_flag_by_flag(tmp_path, monkeypatch, capsys):
    write_study(tmp_path, targets=TARGETS + AGE_TARGETS)
    monkeypatch.chdir(tmp_path)
    assert main([*COMMAND, "--by=sex", "--by=age", "--margins=sex", "--margins=age"]) == 0
    assert "respondents on sex, age" in capsys.readouterr().out
    assert set(pd.read_csv("out/subgroups.csv")["variable"]) == {"sex", "age"}


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ({"targets": None}, "targets.csv does not exist"),
        ({"targets": TARGETS.replace("level", "group")}, "no column 'level'"),
        ({"responses": RESPONSES + 'e,q1,"Not\nsure"\n'}, "'Not sure' names none"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, civiq, texts, words):
    inputs = write_study(tmp_path, **texts)
    result = civiq(*COMMAND)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert words in result.stderr
    assert sorted(tmp_path.iterdir()) == sorted(inputs.values())


def test_a_run_for_weights_alone_removes_earlier_shares_and_nothing_else(tmp_path):
    out = tmp_path / "out"
    write_outputs(weigh(tmp_path), out)
    (out / "notes.txt").write_text("mine")
    write_outputs(weights_only(tmp_path), out)
    assert sorted(contents(out)) == ["notes.txt", "report.html", "weights.csv"]


def test_a_dataset_that_no_run_put_in_the_folder_is_not_deleted(tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "dataset.jsonl").write_text("a release's")
    write_outputs(weights_only(tmp_path), out)
    assert (out / "dataset.jsonl").read_text() == "a release's"


def test_a_failure_while_writing_leaves_the_earlier_run_whole(tmp_path):
    out = tmp_path / "out"
    write_outputs(weigh(tmp_path), out)
    earlier = (out / "weights.csv").read_text()
    (out / "report.html").unlink()
    (out / "report.html").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        write_outputs(weights_only(tmp_path, respondents=RESPONDENTS + "i,Male,Old\n"), out)
    assert (out / "weights.csv").read_text() == earlier
    assert (out / "distributions.csv").exists()


def test_results_never_replace_an_input(tmp_path):
    paths = write_study(tmp_path)
    targets = paths["targets"].rename(tmp_path / "distributions.csv")
    with pytest.raises(InputError, match="would replace"):
        write_outputs(weigh_files(Inputs(paths["respondents"], targets), Options()), tmp_path)
    assert targets.read_text() == TARGETS


def test_distributions_hold_the_figures_worked_out_by_hand(tmp_path):
    write_outputs(weigh(tmp_path), tmp_path / "out")
    frame = pd.read_csv(tmp_path / "out" / "distributions.csv")
    assert list(frame)[:5] == ["item_id", "option", "share", "se", "n"]
    # The answers to q1 have the weights 2, 2/3 and 2/3.
    size = 25 / 11
    expected = {"share": 0.4, "n": 3, "count": 2, "unweighted_share": 2 / 3, "label": "Agree"}
    expected |= {"effective_n": size, "error_bound": 0.98 / size**0.5}
    assert frame.iloc[2][list(expected)].to_dict() == pytest.approx(expected)


def test_the_report_keeps_text_as_text_and_marks_the_key(tmp_path):
    markup = "<img src=x>"
    people = with_column(RESPONDENTS, "excluded", [""] * 7 + [markup]).replace("Male", markup)
    items = ITEMS.replace("Rents", markup).replace("Neutral", markup).replace("Memphis", markup)
    report = render_report(
        weigh(tmp_path, respondents=people, targets=TARGETS.replace("Male", markup), items=items)
    )
    assert "<img" not in report
    assert "&lt;img src=x&gt; are too high." in report
    assert report.count('class="key"') == report.count('class="key"><span>Tulsa') == 1


def test_diverging_bars_centre_on_the_middle_of_the_scale():
    def edges(sides, *shares):
        return list(map(float, re.findall(r'"([\d.]+)%"', diverging(shares, sides, 0, 1))))

    assert edges((-1, 0, 1), 0.2, 0.4, 0.4) == [30, 10, 40, 20, 60, 20]
    assert edges((-1, -1, 1, 1), 0.1, 0, 0.5, 0.4) == [45, 5, 50, 25, 75, 20]
    assert edges((-1, -1, 1), 0.2, 0.4, 0.4) == [20, 10, 30, 20, 50, 20]


def test_the_command_loads_neither_django_nor_scipy(tmp_path):
    write_study(tmp_path)
    code = (
        f"import sys; from civiq.cli import main; assert main({COMMAND}) == 0; "
        "assert not {'django', 'scipy'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr
