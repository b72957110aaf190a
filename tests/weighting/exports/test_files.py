import runpy

import pandas as pd
import pyreadstat
import pytest

from civiq.cli import main
from studies.errors import Refused
from surveys.models import Answer
from tabular.reader import read_table
from tests.fixtures.study import SCALE, read_rows
from tests.weighting.exports.conftest import FORMULA, ITEMS, LEVELS
from weighting.exports.bundle import write_export
from weighting.exports.choices import FORMATS, SHAPES, Choice
from weighting.exports.size_limits import ANSWER_COLUMNS, PERSON_COLUMNS, check_size

TABLES = ("respondents", "targets", "responses", "items")


@pytest.fixture
def export(study, tmp_path):
    def write(*choices, **named):
        choice = Choice(*choices, **named)
        folder = tmp_path / f"{choice.format}-{choice.shape}"
        write_export(study=study, choice=choice, folder=folder, by=None)
        return folder

    return write


@pytest.fixture
def command(monkeypatch):
    """In this process, on the test's database."""
    monkeypatch.setattr("civiq.commands.export.open_database", lambda: None)
    return lambda *words: main(["export", "--study", "harbour", *map(str, words)])


def weighed(folder, suffix):
    files = [f"--{name}={folder / name}.{suffix}" for name in TABLES[1:]]
    assert main(["weigh", f"{folder}/respondents.{suffix}", *files, f"--out={folder}"]) == 0
    return [(folder / n).read_text() for n in ("weights.csv", "distributions.csv", "dataset.jsonl")]


def test_every_formats_long_export_weighs_to_the_same_numbers(run, export, command, tmp_path):
    command("--out", tmp_path / "plain")
    expected = weighed(tmp_path / "plain", "csv")
    for suffix in FORMATS:
        assert weighed(export(suffix, run=run.number), suffix) == expected, suffix


def test_the_pandas_lines_keep_text_as_text_and_give_the_runs_figures(run, export, monkeypatch):
    reported = pd.read_csv(run.folder / "distributions.csv")
    for suffix in FORMATS:
        for shape in SHAPES:
            monkeypatch.chdir(export(suffix, shape, run=run.number))
            loaded = runpy.run_path("load.py")
            people, items = loaded["counted"], loaded["items"]
            assert set(people["age"]) == {"NA", "007"}, suffix
            assert set(people["v_in"]) == {"None", "=SUM(A1)"}, suffix
            assert items["item_id"].tolist() == [row["item_id"] for row in ITEMS]
            assert items["text"][0] == FORMULA
            found = loaded["item_shares"]("Q1")[["share", "se"]].to_numpy()
            assert found == pytest.approx(reported[["share", "se"]].to_numpy()[: len(SCALE)])
            assert shape == "long" or list(people["Q1"].cat.categories) == SCALE, suffix


def test_spss_and_stata_files_hold_the_stored_answers_with_their_labels(study, answer, export):
    for number in range(3):
        answer(number)
    study.respondents.update(simulated=True)
    given = Answer.objects.filter(status="answered").values_list(
        "respondent", "item__code", "value"
    )
    for suffix, read in (("sav", pyreadstat.read_sav), ("dta", pyreadstat.read_dta)):
        folder = export(suffix, "wide")
        wide, about = read(folder / f"wide.{suffix}")
        items = read(folder / f"items.{suffix}")[0]
        names = dict(zip(items["item_id"], items["variable"], strict=True))
        cells = wide.set_index("respondent_id")[list(names.values())].stack().dropna().to_dict()
        assert cells == {(f"sim-{key:016x}", names[code]): value for key, code, value in given}
        assert about.column_names_to_labels["Q1"] == FORMULA
        assert about.column_names_to_labels[names["q1"]].endswith("…")
        assert about.variable_value_labels["Q1"] == dict(enumerate(SCALE, 1))
        assert about.variable_value_labels["age"] == {1: "NA", 2: "007"}
        assert about.file_label == "SIMULATED: Harbour Town"
        assert about.variable_value_labels["simulated"][wide["simulated"][0]] == "true"
        assert len(wide.columns) == PERSON_COLUMNS - 1 + len(LEVELS) + len(ITEMS)
        book = (folder / "codebook.txt").read_text()
        assert ITEMS[1]["text"] in book
        assert "SIMULATED: 3" in book
        assert "svydesign(ids = ~1, weights = ~base_weight" in book


def test_long_rows_name_the_chosen_option(answer, export):
    answer(0)
    rows = read_table(export() / "responses.csv", required=["option"]).frame.to_dict("records")
    items = {item["item_id"]: item for item in ITEMS}
    assert len(rows[0]) == ANSWER_COLUMNS
    assert sum(bool(row["option_label"]) for row in rows) == 5
    for row in rows:
        assert row["option_label"] == items[row["item_id"]].get(f"option_{row['option']}", "")


def test_the_command_writes_four_files_unless_it_is_asked_for_more(
    run, answer, command, tmp_path, capsys
):
    answer(1)
    assert command("--out", tmp_path / "plain") == 0
    assert {path.name for path in (tmp_path / "plain").iterdir()} == {f"{n}.csv" for n in TABLES}
    assert command("--out", tmp_path / "out", "--format", "Parquet", "--run", "latest") == 0
    assert "no weight for 1 of those who now count" in capsys.readouterr().err
    weights = pd.read_parquet(tmp_path / "out/respondents.parquet").set_index("respondent_id")
    weighed = {
        r["respondent_id"]: float(r["weight"]) for r in read_rows(run.folder / "weights.csv")
    }
    assert weights["weight"].dropna().to_dict() == weighed
    assert weights["weight"].isna().sum() == 1
    assert command("--out", tmp_path / "none", "--run", 999) == 1
    assert f"has no run 999; choose from {run.number}" in capsys.readouterr().err
    assert not (tmp_path / "none").exists()


def test_pilot_answers_reach_a_wide_table_only_on_request(study, answer, export):
    study.waves.update(is_pilot=True)
    answer(0)
    for with_pilot, filled in ((False, 0), (True, 5)):
        (row,) = read_rows(export("csv", "wide", with_pilot) / "wide.csv")
        assert sum(map(bool, list(row.values())[-len(ITEMS) :])) == filled


@pytest.mark.parametrize(
    ("choice", "people", "items", "answers", "message"),
    [
        (Choice("xlsx", "long"), 9, 9, 1_048_576, "1,048,576 rows, and the limit for Excel"),
        (Choice("xlsx", "long"), 9, 9, 300_000, "filled cells.*choose the wide shape"),
        (Choice("xlsx", "wide"), 9, 16_373, 9, "16,385 columns"),
        (Choice("dta", "wide"), 9, 32_756, 9, "32,768 variables, and the limit for Stata"),
        (Choice("csv", "wide"), 30_000, 10_000, 9, "cells.*choose the long shape"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_from_counts(choice, people, items, answers, message):
    with pytest.raises(Refused, match=message):
        check_size(choice, people=people, strata=2, items=items, answers=answers)
    check_size(Choice(choice.format, "wide"), people=6200, strata=11, items=10_000, answers=876_000)
