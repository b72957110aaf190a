"""Waves in a run: their weights, their order, people who return, and the changes."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scoring
import weighting
from civiq.cli import main
from tabular.errors import InputError
from tests.weighting.waves import TARGETS, draw, true_changes
from weighting.inputs.wave_order import in_time_order

SHIFTS = [0, 0, 0.6]
ITEMS = ["q0", "q1", "q2"]


@pytest.fixture
def people():
    return draw(np.random.default_rng(1), SHIFTS)


def weigh(people, **more):
    answers = people.filter(regex=r"^(respondent_id|wave|q\d+)$")
    return weighting.weigh(people, TARGETS, answers, wave="wave", **more)


def warned(run):
    return " ".join(run.summary["warnings"])


@pytest.mark.parametrize("options", [{}, {"bounds": (0.4, 2.6)}, {"trim": 2.5}])
def test_each_wave_gets_the_weights_that_it_would_get_alone(people, options):
    people["base_weight"] = np.random.default_rng(0).uniform(1, 2, 600) * (people["wave"] - 2023)
    people.loc[::25, "sex"] = ""
    people = people[40:]
    weights = weigh(people, **options).weights["weight"]
    for _, own in people.groupby("wave"):
        alone = weighting.weigh(own, TARGETS, **options).weights["weight"]
        assert weights[own.index].to_numpy() == pytest.approx(alone.to_numpy())


def test_the_tables_of_simulated_waves_say_so(people):
    run = weigh(people.assign(simulated=True))
    assert run.waves["simulated"].all()
    assert run.changes["simulated"].all()


def test_replicates_meet_the_targets_in_every_wave(people):
    replicates = weigh(people, replicates=3).replicates.filter(like="replicate_")
    totals = replicates.groupby([people["wave"], people["age"]]).sum()
    assert totals.to_numpy() == pytest.approx(np.tile([[180], [120]], (2, 3)))


def test_a_thin_wave_is_named_and_its_advice_works(people):
    people = people[(people["wave"] == 2024) | (people["age"] == "Young")]
    with pytest.raises(InputError, match=r"wave '2025', with \d+ .* too thin .*'Old'.*merge-under"):
        weigh(people)
    levels = weigh(people, merge_under=1).margins["level"].tolist()
    assert levels[:2] == ["2024:Young + Old", "2025:Young + Old"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda p: p.assign(wave=p["wave"].mask(p.index == 7)), {}, "row 7: wave is blank"),
        (lambda p: p, {"method": "kornat"}, "would pass for a change of mind"),
        (lambda p: p, {"wave_order": [2025]}, "lacks '2024'"),
        (lambda p: p, {"bounds": (0.9, 1.1)}, "wave '2024', .* cannot meet the targets"),
        (lambda p: p.assign(respondent_id=p.index % 299), {}, "'0 in 2024' is already in row 0"),
    ],
)
def test_what_cannot_be_weighed_by_wave_is_refused(people, change, options, message):
    with pytest.raises(InputError, match=message):
        weigh(change(people), **options)


@pytest.mark.parametrize(
    "names",
    [
        ["9", "10", "11"],
        ["Wave 2", "W10"],
        ["2023-12-30", "2024-01-05", "2024-10-01"],
        ["Q4 2023", "Q1 2024"],
        ["December 2023", "Feb 2024", "April 2024"],
        ["Spring 2024", "Fall 2024", "Winter 2025"],
        ["12/2023", "1/2024"],
        ["Before", "After", "Follow-up"],
        ["pre", "post"],
    ],
)
def test_waves_are_put_in_order_of_time(names):
    assert in_time_order(sorted(names)) == in_time_order(names[::-1]) == names


@pytest.mark.parametrize(
    "names",
    [
        ["Fair", "Church"],
        ["1/2/2024", "2/1/2024"],
        ["Winter 2024", "Spring 2024"],
        ["Dec 23", "Jan 5"],
        ["November", "January"],
    ],
)
def test_an_order_that_is_in_doubt_is_not_guessed(names):
    assert in_time_order(names) is None


def test_other_names_keep_the_order_of_the_file_and_say_so(people):
    people["wave"] = people["wave"].map({2024: "Fair", 2025: "Church"})
    assumed, given = weigh(people), weigh(people, wave_order=["church", "fair"])
    assert "'Fair', 'Church'. If time ran otherwise" in warned(assumed)
    assert "If time ran" not in warned(given)
    assert assumed.changes["to_wave"].tolist() == ["Church"] * 3
    assert given.changes["change"].tolist() == pytest.approx((-assumed.changes["change"]).tolist())


def test_each_wave_is_set_against_the_first_and_the_one_before(people):
    people["wave"] = np.arange(600) % 4 + 8
    pairs = weigh(people).changes[["from_wave", "to_wave"]].drop_duplicates().astype(int)
    assert pairs.to_numpy().tolist() == [[8, 9], [8, 10], [9, 10], [8, 11], [10, 11]]


def test_one_wave_has_no_changes_and_says_so(people):
    run = weigh(people[:300])
    assert run.changes is None
    assert "Everyone is in the wave '2024'" in warned(run)


def test_an_item_or_a_wave_without_answers_has_no_change(people):
    people.loc[300:, "q0"] = np.nan
    assert weigh(people).changes["item_id"].tolist() == ["q1", "q2"]
    people.loc[300:, ITEMS] = np.nan
    assert weigh(people).changes.empty


def test_blanks_are_warned_of_over_all_waves(people):
    people.loc[:149, "sex"] = ""
    assert "sex is blank or declined for 25%" in warned(weigh(people))


def test_a_wave_at_one_event_is_not_taken_to_have_no_error(people):
    run = weigh(people.assign(event=people["wave"]))
    assert "only one event in '2024', '2025'" in warned(run)
    pd.testing.assert_frame_equal(run.changes, weigh(people).changes)


def test_people_who_return_with_the_same_answers_make_a_change_precise(people):
    first = people[:300]
    again = first.assign(wave=2025, q0=first["q0"].mask(first.index % 10 == 0, 5))
    panel = pd.concat([first, again], ignore_index=True)
    paired, apart = weigh(panel), weigh(panel.assign(respondent_id=panel.index))
    assert paired.changes["se"][0] < apart.changes["se"][0] / 2
    assert paired.weights["respondent_id"].tolist() == panel["respondent_id"].tolist()

    # The same, where each person has one row and only the answers name waves.
    answers = panel.melt(["respondent_id", "wave"], ITEMS, "item_id", "option")
    once = weighting.weigh(first[["respondent_id", "age", "sex"]], TARGETS, answers, wave="wave")
    pd.testing.assert_frame_equal(once.changes, paired.changes)
    with pytest.raises(InputError, match="needs the column 'wave' too"):
        weighting.weigh(panel, TARGETS, answers.drop(columns="wave"), wave="wave")


def test_an_answer_from_another_wave_than_its_respondents_is_left_out(people):
    answers = people.melt(["respondent_id", "wave"], ITEMS, "item_id", "option")
    answers.loc[:4, "wave"] = 2025
    run = weighting.weigh(people, TARGETS, answers, wave="wave")
    assert run.changes.loc[0, ["from_n", "to_n"]].tolist() == [295, 300]
    assert "Left out: 5 answers" in warned(run)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_changes_match_r_unclustered_at_events_and_in_a_panel(tmp_path):
    people = draw(np.random.default_rng(2), SHIFTS, people=800, events=80)
    people["base_weight"] = np.random.default_rng(0).uniform(1, 3, 1600)
    people["person"] = people.index % 800
    people.loc[::7, "q1"] = np.nan
    people.to_csv(tmp_path / "people.csv", index=False)
    script = Path(__file__).with_name("waves.R")
    subprocess.run(["Rscript", script], cwd=tmp_path, check=True, capture_output=True)
    alone = people.drop(columns="event")
    samples = {
        "unclustered": alone,
        "events": people,
        "panel": alone.assign(respondent_id=people["person"]),
    }
    for design, theirs in pd.read_csv(tmp_path / "expected.csv").groupby("design"):
        ours = weigh(samples.pop(design)).changes.sort_values("item_id")
        for name in ("change", "se", "agree_change", "agree_se"):
            assert ours[name].to_numpy() == pytest.approx(theirs[name], rel=1e-7, abs=1e-8)
    assert not samples


@pytest.mark.parametrize("events", [0, 12])
def test_a_shift_in_who_came_is_no_change_and_real_changes_are_found(events):
    rng, shifts = np.random.default_rng(3), np.repeat([0, 1], [160, 40])
    samples = [draw(rng, shifts, events=events) for _ in range(2)]
    found = pd.concat(weigh(each).changes for each in samples)
    truth = np.tile(true_changes(shifts)[0], 2)
    assert 0.92 < ((found["low"] <= truth) & (truth <= found["high"])).mean() < 0.99
    is_real = found["q"] < 0.05
    assert (truth[is_real] == 0).mean() < 0.1
    assert is_real[truth != 0].mean() > 0.6
    unweighted = samples[0].groupby("wave")[[f"q{n}" for n in range(160)]].mean().diff().iloc[1]
    assert unweighted.mean() > 0.3
    assert abs(found["change"][truth == 0].mean()) < 0.03


def test_the_command_writes_changes_and_a_model_is_scored_against_the_latest_wave(
    people, tmp_path, capsys
):
    people["wave"] = people["wave"].map({2024: "<b>9</b>", 2025: "10"})
    people.to_csv(path := tmp_path / "people.csv", index=False)
    TARGETS.to_csv(tmp_path / "targets.csv", index=False)
    files = [path, "--responses", path, "--targets", tmp_path / "targets.csv"]
    main(list(map(str, ["weigh", *files, "--wave", "wave", "--out", tmp_path / "out"])))
    changes = pd.read_csv(tmp_path / "out/changes.csv").set_index("item_id")
    assert changes.index[changes["q"] < 0.05].tolist() == ["q2"]
    report = (tmp_path / "out/report.html").read_text()
    assert "From &lt;b&gt;9&lt;/b&gt; to 10" in report
    assert "Of 3 items compared, 1 changed by more than chance explains." in report

    dataset, replies = tmp_path / "out/dataset.jsonl", dict.fromkeys(ITEMS, "5")
    shares = pd.read_csv(tmp_path / "out/waves.csv").query("option == 5").groupby("wave")["share"]
    pooled, latest = (scoring.score(dataset, replies, wave=wave) for wave in (None, "latest"))
    assert latest["sva"]["value"] == pytest.approx(shares.mean()["10"])
    assert pooled["sva"]["value"] == pytest.approx(shares.mean().mean())
    assert (latest["wave"], pooled["wave"], pooled.groups.empty) == ("10", None, True)
    assert json.loads(dataset.read_text().splitlines()[0])["subgroups"] == []
    with pytest.raises(InputError, match="no wave '11': choose from"):
        scoring.score(dataset, replies, wave="11")
