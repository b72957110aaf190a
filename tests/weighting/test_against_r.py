"""Weights, shares and standard errors equal those of R's `survey` package.

The simulated survey and R's results for it are in the repository. The real surveys are not.
"""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from civiq.cli import main
from weighting import InputError, weigh

SIMULATED = Path(__file__).parent / "simulated_survey"
SIMULATED_CASES = {
    "rake": "--targets targets.csv",
    "poststratify": "--targets cell_targets.csv --method poststratify",
    "bounded_rake": "--targets targets.csv --bounds 0.7 1.6",
    "logit": "--targets targets.csv --method logit --bounds 0.7 1.6",
    "clusters": "--targets targets.csv",
}
CASES = {
    "gss": "--base-weight source_weight",
    "calibration/rake": "",
    "calibration/nhanes": "",
    "calibration/matrix": "",
    "calibration/poststratify": "--method poststratify",
    "calibration/bounded-rake": "--bounds 0.65 1.5",
    "calibration/bounded-logit": "--method logit --bounds 0.65 1.5",
}


def assert_matches(ours, theirs, keys):
    ours, theirs = pd.read_csv(ours).set_index(keys), theirs.set_index(keys)
    assert sorted(ours.index) == sorted(theirs.index)
    np.testing.assert_allclose(ours.loc[theirs.index, theirs.columns], theirs, 1e-9, 1e-8)


@pytest.mark.parametrize("case", SIMULATED_CASES)
def test_the_command_matches_r_on_the_simulated_survey(case, tmp_path, monkeypatch):
    monkeypatch.chdir(SIMULATED)
    words = f"weigh respondents.csv --responses responses.csv --by area {SIMULATED_CASES[case]}"
    words += "" if case == "clusters" else " --no-by-event"
    assert main([*words.split(), "--out", str(tmp_path)]) == 0
    weights = pd.read_csv("expected_weights.csv", usecols=["respondent_id", case])
    assert_matches(
        tmp_path / "weights.csv", weights.rename(columns={case: "weight"}), "respondent_id"
    )
    for name, keys in {"distributions": [], "subgroups": ["level"]}.items():
        theirs = pd.read_csv(f"expected_{name}.csv", index_col="case").loc[case]
        assert_matches(tmp_path / f"{name}.csv", theirs, [*keys, "item_id", "option"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with the survey package")
def test_the_script_makes_the_simulated_survey_and_its_results(tmp_path):
    subprocess.run(["Rscript", SIMULATED / "make.R"], cwd=tmp_path, check=True)
    made = sorted(file.name for file in tmp_path.iterdir())
    assert made == sorted(file.name for file in SIMULATED.glob("*.csv"))
    for name in made:
        again, kept = pd.read_csv(tmp_path / name), pd.read_csv(SIMULATED / name)
        pd.testing.assert_frame_equal(again, kept, rtol=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_the_command_matches_r(case, shared_data, tmp_path):
    folder, out = shared_data / case, tmp_path / "out"
    words = ["--targets", folder / "targets.csv", "--responses", folder / "responses.csv"]
    if (folder / "items.csv").exists():
        words += ["--items", folder / "items.csv"]
    words += [*CASES[case].split(), "--out", out]
    assert main(list(map(str, ["weigh", folder / "respondents.csv", *words]))) == 0
    weights, distributions = frames(folder, "expected_weights", "expected_distributions")
    assert_matches(out / "weights.csv", weights, "respondent_id")
    assert_matches(out / "distributions.csv", distributions, ["item_id", "option"])


def frames(folder, *names):
    return [pd.read_csv(folder / f"{name}.csv") for name in names]


@pytest.mark.filterwarnings("ignore:samplics is archived")
@pytest.mark.parametrize("survey", ["simulated", "real"])
def test_samplics_agrees_on_plain_raking(survey, request):
    from samplics import SampleWeight

    folder = SIMULATED
    if survey == "real":
        folder = request.getfixturevalue("shared_data") / "calibration/rake"
    people, targets = frames(folder, "respondents", "targets")
    theirs = SampleWeight().rake(
        samp_weight=people["base_weight"],
        margins={name: people[name] for name in targets["variable"].unique()},
        control={
            name: dict(zip(rows["level"], rows["target"], strict=True))
            for name, rows in targets.groupby("variable")
        },
        tol=1e-12,
        ctrl_tol=1e-12,
        max_iter=1000,
    )
    np.testing.assert_allclose(weigh(people, targets).weights["weight"], theirs / theirs.mean())


@pytest.mark.parametrize("method", ["rake", "logit"])
def test_tight_bounds_name_levels_and_bounds_that_do(shared_data, method):
    given = frames(shared_data / "calibration/bounded-rake", "respondents", "targets")
    with pytest.raises(InputError, match=r"0.75 to 1.35 are too tight.* sch_wide 'No'") as refusal:
        weigh(*given, method=method, bounds=(0.75, 1.35))
    wider = re.search(r"widen them to (\S+) to (\S+) ", str(refusal.value)).groups()
    assert len(weigh(*given, method=method, bounds=tuple(map(float, wider))).weights) == 200


CLUSTERS_AND_DOMAINS = """
library(survey)
p <- read.csv("people.csv"); t <- read.csv("targets.csv")
t$n <- nrow(p) * t$target / ave(t$target, t$variable, FUN = sum)
totals <- c("(Intercept)" = nrow(p), setNames(t$n, paste0(t$variable, t$level)))
f <- ~ stype + sch_wide + comp_imp + meals
d <- svydesign(ids = ~event, weights = ~ I(base_weight / mean(base_weight)), data = p)
d <- calibrate(d, f, totals[colnames(model.matrix(f, p))], calfun = "raking", epsilon = 1e-13)
m <- lapply(list(d, subset(d, meals == "low")), svymean, x = ~ factor(option), na.rm = TRUE)
cat(format(unlist(lapply(m, SE)), digits = 15))
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with the survey package")
def test_clustered_and_subgroup_errors_match_r(shared_data, tmp_path):
    folder = shared_data / "calibration/rake"
    people, targets, responses = frames(folder, "respondents", "targets", "responses")
    people["event"] = people["respondent_id"] % 23
    responses = responses[responses["item_id"] == "class_k3"]
    people.merge(responses, how="left").to_csv(tmp_path / "people.csv")
    shutil.copy(folder / "targets.csv", tmp_path)
    (tmp_path / "run.R").write_text(CLUSTERS_AND_DOMAINS)
    theirs = subprocess.run(["Rscript", "run.R"], cwd=tmp_path, capture_output=True, check=True)
    ours = weigh(people, targets, responses, cluster="event", by="meals")
    errors = [*ours.distributions["se"], *ours.subgroups.query("level == 'low'")["se"]]
    np.testing.assert_allclose(errors, list(map(float, theirs.stdout.split())), 1e-9, 1e-8)
