"""The command and the report say what each figure is a figure of."""

import re

import numpy as np
import pandas as pd
import pytest

from civiq.cli import main
from tests.weighting.estimation.test_design import SEX, at_events, warned
from weighting import weigh
from weighting.dataset import DatasetItem
from weighting.estimation.scores import scale_of
from weighting.report.charts import weight_bins
from weighting.report.means import named_ends

AGREE_FIRST = ("Strongly agree", "Agree", "Neither", "Disagree", "Strongly disagree")


def report_of(result, folder):
    result.save(folder)
    return (folder / "report.html").read_text("utf-8")


def test_command_report_and_summary_agree_on_clusters_and_degrees_of_freedom(tmp_path, capsys):
    people, given = at_events([60, 60], alone=200)
    result = weigh(people, SEX, given)
    summary, df = result.summary, round(result._run.estimates.df[0])
    keys = "shared_clusters", "unclustered", "interval_degrees_of_freedom", "degrees_of_freedom"
    assert [summary[key] for key in keys] == [2, 200, df, 201]
    assert warned(result, "2 clusters, and 200 people") == warned(result, f"about {df} deg") != []
    report = report_of(result, tmp_path / "out")
    assert "2 clusters, and 200 respondents in no cluster" in report
    assert f"whole sample rest on about {df} degrees" in report
    assert "of the weights only, before clustering" in report

    people.to_csv(tmp_path / "people.csv", index=False)
    (tmp_path / "targets.csv").write_text("variable,level,target\nsex,Male,0.5\nsex,Female,0.5\n")
    words = ["weigh", tmp_path / "people.csv", "--targets", tmp_path / "targets.csv"]
    assert main(list(map(str, [*words, "--out", tmp_path / "command"]))) == 0
    printed = capsys.readouterr().out
    assert "Clusters        2, and 200 respondents in none" in printed
    assert f"about {df} in intervals (R's survey counts 201)" in printed
    assert "Design effect   1.00 (Kish's, of the weights only)" in printed


@pytest.fixture
def two_waves():
    """Men are a quarter of a wave of 80 and three quarters of one of 120, who agree less."""
    sex = np.repeat(["Male", "Female"] * 2, [20, 60, 90, 30])
    people = pd.DataFrame({"respondent_id": range(200), "sex": sex})
    people["year"] = np.repeat(["2016", "2018"], [80, 120])
    given = people[["respondent_id"]].assign(q=np.arange(200) % 3 + np.repeat([1, 3], [80, 120]))
    options = {f"option_{n}": label for n, label in enumerate(AGREE_FIRST, 1)}
    return people, SEX, given, pd.DataFrame([{"item_id": "q", "text": "It is so", **options}])


def test_differences_and_changes_name_the_ends_of_the_scale(two_waves, tmp_path):
    report = report_of(weigh(*two_waves, wave="year", by="year"), tmp_path)
    for name in ("changes", "differences"):
        section = report.split(f'<section id="{name}">')[1].split("</section>")[0]
        assert "from 1 = “Strongly agree” to 5 = “Strongly disagree”" in section


def test_ends_that_are_only_numbers_are_given_once():
    item = DatasetItem(
        item_id="q", kind="value", text="", topic="", options=tuple(map(str, range(11)))
    )
    assert named_ends(scale_of(item)) == "on a scale from 0 to 10"


def test_margins_are_shares_within_each_wave(two_waves, tmp_path):
    report = report_of(weigh(*two_waves, wave="year"), tmp_path)
    for level, sample in (("2016:Male", "25.0%"), ("2018:Male", "75.0%")):
        row = re.search(f"<tr><th>{level}.*", report)[0]
        shares = re.findall(r">([\d.]+%)<", row)
        assert shares == [sample, "50.0%", "50.0%"]


@pytest.mark.parametrize("has_blank", [False, True])
def test_kept_is_explained_only_where_a_level_is_kept(has_blank, tmp_path):
    people = pd.DataFrame({"respondent_id": range(3), "sex": ["Male", "Female", "Male"]})
    if has_blank:
        people.loc[2, "sex"] = ""
    assert ("“kept”" in report_of(weigh(people, SEX), tmp_path)) == has_blank


@pytest.mark.parametrize(
    ("cap", "heaviest", "label"),
    [
        (4, 4, "3 to 4"),
        (3, 3, "2 to 3"),
        (8, 8, "5 to 8"),
        (8, 4, "3 to 5"),
        (None, 8, "5 or more"),
    ],
)
def test_the_last_bin_of_weights_ends_at_the_cap(cap, heaviest, label):
    assert weight_bins(np.array([0.5, 1, heaviest]), cap)[-1][:2] == (label, 1)
