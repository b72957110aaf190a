"""Modelled shares as a user meets them: in Python, in the command's summary and in the report."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import weighting
from tests.fixtures.site import DESKTOP, PHONE, assert_usable
from tests.weighting.files import RESPONDENTS, weigh, with_column, write_study
from weighting.estimation.modelled import run as model
from weighting.model_verdicts import overview, verdicts_of
from weighting.run_options import Options
from weighting.run_warnings import cautions

PEOPLE, ITEMS = 900, 800
RARE = "</script><img src=x>"
KEYS = ["item_id", "option"]
TARGETS = {"coin": {"heads": 0.5, "tails": 0.5}}


@pytest.fixture(scope="module")
def survey():
    """Return a sparse survey in which `trade` sways answers and `coin` does not, and the truth."""
    rng = np.random.default_rng(1)
    trade = rng.choice(["Nets", RARE], PEOPLE, p=[0.85, 0.15])
    coin = rng.choice(["heads", "tails"], PEOPLE)
    people = pd.DataFrame({"respondent_id": range(PEOPLE), "trade": trade, "coin": coin})
    leaning = np.outer(rng.normal(1.5 * (trade == RARE)), rng.normal(size=ITEMS))
    options = 1 + np.digitize(leaning + rng.normal(size=leaning.shape), [-0.5, 0.5])
    ids = [f"q{number}" for number in range(ITEMS)]
    given = pd.DataFrame(np.where(rng.random(options.shape) < 0.05, options, np.nan), columns=ids)
    items = pd.DataFrame({"item_id": [*ids, "unasked"], "text": "A statement"})
    items = items.assign(option_1="No", option_2="<b>Maybe", option_3="Yes")
    return people, given.assign(respondent_id=range(PEOPLE)), items, options


@pytest.fixture(scope="module")
def result(survey):
    return weighting.weigh(survey[0], TARGETS, *survey[1:3], by="trade,coin", modelled=True)


def figures_of(frame, level):
    return frame[frame["level"] == level].set_index(KEYS).sort_index()


def test_the_frames_are_the_files_and_the_measured_shares_stay(survey, result, tmp_path):
    plain = weighting.weigh(survey[0], TARGETS, *survey[1:3], by="trade,coin")
    assert plain.modelled is plain.model_check is None
    pd.testing.assert_frame_equal(plain.subgroups, result.subgroups)
    result.save(tmp_path)
    for name in ("modelled", "model_check"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / f"{name}.csv"), getattr(result, name))
    assert len(result.modelled) == 5 * ITEMS * 3
    plain.save(tmp_path)
    assert not list(tmp_path.glob("model*"))


def test_the_error_that_a_verdict_says_was_removed_is_near_the_truth(survey, result):
    people, *_, options = survey
    theirs = options[people["trade"] == RARE]
    truth = np.stack([(theirs == option).mean(axis=0) for option in (1, 2, 3)], axis=1).ravel()
    truth = pd.Series(
        truth, pd.MultiIndex.from_product([survey[1].columns[:ITEMS], (1, 2, 3)], names=KEYS)
    )
    direct, modelled = (
        (figures_of(frame, RARE)["share"] - truth).pow(2).mean()
        for frame in (result.subgroups, result.modelled)
    )
    (verdict,) = (each for each in result._run.verdicts if RARE in each.name)
    assert 0 < verdict.low < 1 - modelled / direct < verdict.high


def test_a_group_that_differs_is_told_from_one_that_does_not(result):
    findings = result.model_check.set_index("level")["finding"]
    assert "It found evidence that the group differs" in findings[RARE]
    assert "It found no evidence that the group differs" in findings["heads"]
    assert "differs" not in findings["all"]


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        (0.05, "removed 50% of the measured shares’ squared error (95% interval 30% to 70%)"),
        (0.15, "at least 80% of the measured shares’ squared error (low end of a 95% interval)"),
        (0.01, "neither clearly better nor clearly worse"),
        (-0.05, "did worse than the measured shares"),
        (np.nan, "too few answers to check"),
    ],
)
def test_the_words_follow_the_gain_and_its_interval(result, gain, words):
    everyone = replace(result._run.modelled[0], over_direct=model.Gain(gain, 0.01))
    groups = [replace(everyone, direct_error=0.1)]
    assert words in overview(verdicts_of(groups))[0]
    warned = " ".join(cautions(replace(result._run, modelled=groups)))
    assert ("did worse" in warned) == (gain == -0.05)


def test_a_group_of_a_few_people_is_warned_of(survey):
    people = survey[0].assign(boat=["Own"] * 5 + ["None"] * (PEOPLE - 5))
    found = weighting.weigh(people, TARGETS, *survey[1:3], by="boat", modelled=True)
    assert any("The smallest is 'boat: Own'" in each for each in found.warnings)


def test_a_list_of_groups_for_modelled_is_refused(survey):
    with pytest.raises(weighting.InputError, match="True or False"):
        weighting.weigh(survey[0], TARGETS, survey[1], modelled=["trade"])


@pytest.mark.parametrize("seed", range(24))
def test_no_study_is_too_small_or_odd_for_the_model(seed, tmp_path):
    rng = np.random.default_rng(seed)
    count, width = rng.choice([2, 3, 12, 40]), rng.choice([1, 2, 6])
    people = pd.DataFrame({"respondent_id": range(count), "same": "x", "blank": ""})
    people = people.assign(some=rng.choice(["u", "v", ""], count), event=np.arange(count) % 2)
    given = pd.DataFrame(rng.integers(1, rng.choice([2, 3, 10]), (count, width))).add_prefix("q")
    given = given.where((rng.random(given.shape) < 0.6) | np.eye(count, width, dtype=bool))
    found = weighting.weigh(
        people,
        {"same": {"x": 1}},
        given.assign(respondent_id=range(count)),
        by="same,blank,some",
        cluster="event" if seed % 2 else None,
        modelled=True,
    )
    found.save(tmp_path)
    assert found.modelled.eval("0 <= low <= share <= high <= 1").all()


def test_a_model_that_cannot_be_fitted_leaves_the_measured_shares(tmp_path, monkeypatch):
    monkeypatch.setattr(model, "model_groups", lambda *_: np.linalg.inv(np.zeros((2, 2))))
    run = weigh(tmp_path, Options(modelled=True))
    assert run.dataset()[0].shares
    assert any("no modelled shares" in warning for warning in run.warnings)


def test_no_group_is_taken_for_everyone(tmp_path):
    people = with_column(RESPONDENTS, "all", ["all", "some"] * 4)
    run = weigh(tmp_path, Options(by=["all"], modelled=True), respondents=people)
    assert not run.modelled
    assert any("stands for everyone" in warning for warning in run.warnings)


def test_the_command_says_what_the_check_found(civiq, tmp_path):
    files = write_study(tmp_path)
    flags = [f"--{name}={files[name]}" for name in ("targets", "responses")]
    done = civiq("weigh", files["respondents"], *flags, "--by=sex", "--modelled", "--out=out")
    assert "2 groups gave too few answers to check." in done.stdout
    assert "do not rely on its shares" in done.stderr


@pytest.mark.parametrize(("device", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_the_report_draws_the_figures_of_the_file(result, tmp_path, new_page, device, scheme):
    result.save(tmp_path)
    page = new_page(device, color_scheme=scheme)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#model")).to_contain_text("cannot mend self-selection")
    first = page.locator("#list article").first
    first.get_by_text("Modelled shares", exact=True).click()
    expect(first.locator(".modelled thead")).to_contain_text("Modelled share (95%")
    expect(first.get_by_role("rowheader", name="heads †")).to_be_visible()

    page.get_by_label("Modelled shares of").select_option(f"trade: {RARE}")
    page.get_by_label("Order").select_option("Modelled: farthest from everyone")
    cells = first.locator(".modelled tbody").last.locator("td")
    expect(cells).to_have_count(3)
    theirs, everyone = (figures_of(result.modelled, level) for level in (RARE, "all"))
    apart = (theirs["share"] - everyone["share"]).abs().groupby("item_id").sum()
    item_id = first.locator("code").inner_text()
    assert apart[item_id] > apart.max() - 0.03
    drawn = [list(map(int, re.findall(r"\d+", text))) for text in cells.all_inner_texts()]
    exact = 100 * theirs.loc[item_id, ["share", "low", "high"]].to_numpy()
    assert np.abs(drawn - exact + [0, 0.5, -0.5]).max() <= 0.5
    assert page.locator("img, .modelled th b").count() == 0
    page.get_by_label("Search").fill("q119")
    assert_usable(page)
