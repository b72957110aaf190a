"""With no targets, the base weights are used as they are."""

import pandas as pd
import pytest

import weighting
from civiq.cli import main
from tests.weighting.files import RESPONDENTS, weigh, with_column, write_study
from weighting.report.page import render_report
from weighting.run_options import Options

GIVEN = [40, 10, 10, 30, 20, 20, 20, 10]
WEIGHTED = with_column(RESPONDENTS, "base_weight", GIVEN)


def test_the_weights_are_only_scaled_and_the_report_shows_no_margins(tmp_path):
    run = weigh(tmp_path, Options(by=["sex"], modelled=True), respondents=WEIGHTED, targets=None)
    assert run.weights == pytest.approx([each / 20 for each in GIVEN])
    assert run.estimates.share[:3] == pytest.approx([0.5, 0, 0.5])
    assert run.modelled
    assert not any("margin" in warning for warning in run.warnings)
    report = render_report(run)
    assert "Existing weights of 8 respondents" in report
    assert "#margins" not in report
    assert "treat the weights as fixed" in report


def test_a_groups_target_does_not_change_them():
    people = pd.DataFrame({"respondent_id": list("abcd"), "sex": list("MMFF"), "w": [1, 2, 3, 2]})
    groups = pd.DataFrame([{"group": "Men", "variable": "sex", "level": "M", "target": 0.9}])
    run = weighting.weigh(people, base_weight="w", groups=groups, replicates=5)
    assert run.weights["weight"].tolist() == pytest.approx([0.5, 1, 1.5, 1])
    assert "'Men' was not weighted on" in run.warnings[0]
    assert run.margins.empty
    assert run.replicates.filter(like="replicate_").mean().tolist() == pytest.approx([1] * 5)


def test_it_is_never_left_in_doubt_which_weights_were_used(tmp_path):
    assert "everyone has the same weight" in weigh(tmp_path, targets=None).warnings[0]
    both = with_column(WEIGHTED, "weight", GIVEN)
    assert "those in 'weight'" in weigh(tmp_path, respondents=both, targets=None).warnings[0]
    with pytest.raises(weighting.InputError, match="such as 'final_weight'"):
        weigh(tmp_path, respondents=with_column(RESPONDENTS, "final_weight", GIVEN), targets=None)


@pytest.mark.parametrize(
    "choices",
    [{"method": "kornat"}, {"margins": ["sex"]}, {"bounds": (0.5, 2)}, {"merge_under": 5}],
)
def test_a_choice_that_needs_targets_is_refused_without_them(choices, tmp_path):
    with pytest.raises(weighting.InputError, match=r"needs? targets \(--targets\)"):
        weigh(tmp_path, Options(**choices), targets=None)


def test_a_preview_reads_a_panel_and_checks_the_designs_columns(tmp_path, capsys):
    (path := tmp_path / "panel.csv").write_text("respondent_id,year\na,2024\nb,2024\na,2025\n")
    words = ["weigh", str(path), "--preview", "--wave", "year"]
    assert main(words) == 0
    assert main([*words, "--strata", "region"]) == 1
    assert "no column 'region'" in capsys.readouterr().err


def test_a_preview_says_that_there_are_no_targets(tmp_path, capsys):
    paths = write_study(tmp_path, respondents=WEIGHTED)
    assert main(["weigh", str(paths["respondents"]), "--preview"]) == 0
    assert "the base weights will be used as they are" in capsys.readouterr().out
