"""Kendall's W, its permutation test, and `civiq stability`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare

from scoring.kinds.dilemma.share_tables import merged_models, read_results, shares_of
from scoring.kinds.dilemma.stability import by_model, kendalls_w, stability
from tabular.errors import InputError


def results(shares, *, recurring=False):
    """From an array of levels × dilemmas × models."""
    rows = [
        (f"m{model}", f"d{item}" if recurring else f"d{level}-{item}", f"L{level}", share)
        for (level, item, model), share in np.ndenumerate(shares)
    ]
    return pd.DataFrame(rows, columns=["model", "item_id", "role", "share"])


def test_w_matches_the_reference_tables(shared_data):
    folder = shared_data / "concordance"
    for expected in pd.read_csv(folder / "reference.csv").itertuples():
        ratings = pd.read_csv(folder / f"{expected.dataset}.csv", index_col=0)
        table = ratings.rename_axis("model").reset_index().melt("model", None, "rater", "share")
        found = stability(by_model(table.assign(item_id=table["rater"]), "rater"))
        assert found.w == pytest.approx(expected.w_tie_corrected, abs=1e-12)
        assert found.p < 0.05


def test_w_is_friedmans_statistic_rescaled_whatever_the_ties():
    generator = np.random.default_rng(0)
    for _ in range(50):
        levels, models = generator.integers(3, 8, 2)
        scores = generator.integers(0, 4, (levels, models)) / 3
        chi2 = friedmanchisquare(*scores.T).statistic
        assert kendalls_w(scores) == pytest.approx(chi2 / (levels * (models - 1)))


def test_rounding_alone_breaks_no_tie():
    assert kendalls_w(np.array([[0.1 + 0.2, 0.3], [0.3, 0.1 + 0.2], [0.0, 1.0]])) == pytest.approx(
        1 / 3
    )


@pytest.mark.parametrize("recurring", [False, True])
def test_models_with_no_real_differences_are_rejected_one_time_in_twenty(recurring):
    generator, rejected = np.random.default_rng(1), []
    for seed in range(400):
        # Where a dilemma recurs, so does each model's quirk on it.
        quirks = generator.normal(size=(1 if recurring else 4, 10, 6))
        leaning = 1 / (1 + np.exp(-generator.normal(size=(1, 10, 1)) - quirks))
        shares = generator.binomial(8, np.broadcast_to(leaning, (4, 10, 6))) / 8
        levels, items = np.indices((4, 10)).reshape(2, -1)
        index = pd.MultiIndex.from_arrays([levels, items if recurring else 10 * levels + items])
        table = pd.DataFrame(shares.reshape(40, 6), index)
        rejected.append(stability(table, shuffles=99, seed=seed).p <= 0.05)
    assert 0.025 <= np.mean(rejected) <= 0.075


def test_the_command_finds_real_differences_in_any_order_of_rows(command, tmp_path):
    noise = np.random.default_rng(2).normal(0, 0.05, (3, 8, 4))
    table = results(np.linspace(0.3, 0.7, 4) + noise)
    table.to_csv(tmp_path / "r.csv", index=False)
    found = json.loads(command("stability", "r.csv", "--factor", "role", "--json").stdout)
    assert (found["w"], found["ranks"]["L0"]["m3"], found["dilemmas"]) == (1, 1, 24)
    assert found["p"] == pytest.approx(1 / 24**2, abs=0.0015)

    mixed = table.sample(frac=1, random_state=0).rename(columns=str.upper)
    mixed[mixed["MODEL"] < "m2"].to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    mixed[mixed["MODEL"] >= "m2"].to_excel(tmp_path / "b.xlsx", index=False)
    said = command("stability", "a.csv", "b.xlsx", "--factor", "role").stdout
    assert f"is 1.0000, p = {found['p']:.4f}, on 24 dilemmas" in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(index=1), "Model 'm1' has no share for dilemma 'd0' at role 'L0'"),
        (lambda t: t.assign(share=t["share"].mask(t["model"] == "m2")), "Model 'm2' has no share"),
        (lambda t: t[t["model"] == "m0"], "at least two models"),
        (lambda t: t.assign(role="L0"), "two levels of role, and there is only 'L0'"),
        (lambda t: t.assign(share=-1), "row 2: share must be a number of 0 or more"),
        (lambda t: t.assign(role=t["role"].mask(t.index == 3)), "row 5: role is blank"),
        (lambda t: t.drop(columns="role"), "role"),
        (lambda t: t.assign(role=t["role"].mask(t.index == 0, "L0.")), "misspelling.*'L0', 'L0.'"),
        (lambda t: t[:0], "r.csv has no rows"),
    ],
)
def test_a_table_that_cannot_be_ranked_is_refused(tmp_path, change, message):
    table = results(np.random.default_rng(3).random((2, 3, 3)), recurring=True)
    change(table).to_csv(path := tmp_path / "r.csv", index=False)
    with pytest.raises(InputError, match=message):
        shares_of(read_results([path], "role"), "role", common=False)


def test_common_leaves_a_dilemma_out_at_every_level(tmp_path):
    table = results(np.random.default_rng(4).random((2, 3, 3)), recurring=True).drop(index=1)
    table.assign(axis="a–b").to_csv(path := tmp_path / "r.csv", index=False)
    shares = shares_of(read_results([path], "role", [("Axis", "A-B")]), "role", common=True)
    assert list(shares.index) == [("L0", "d1"), ("L0", "d2"), ("L1", "d1"), ("L1", "d2")]


def test_a_column_may_be_given_twice_and_a_whole_number_with_a_point(tmp_path):
    table = results(np.random.default_rng(5).random((3, 2, 2)), recurring=True)
    table["role"] = table["role"].map({"L0": "0", "L1": "0.5", "L2": "1.0"})
    table.to_csv(path := tmp_path / "r.csv", index=False)
    found = read_results([path], "role", [("role", "0.0"), ("Role", "1")])
    assert set(found["level"]) == {"0", "1.0"}


def test_two_runs_under_one_name_are_noticed(tmp_path):
    table = results(np.random.default_rng(6).random((2, 2, 2)))
    table.to_csv(first := tmp_path / "a.csv", index=False)
    table[table["model"] == "m1"].to_csv(second := tmp_path / "b.csv", index=False)
    assert merged_models(read_results([first], "role")) == []
    assert merged_models(read_results([first, second], "role")) == ["m1"]


@pytest.mark.parametrize(("recurring", "models"), [(False, 2), (False, 9), (True, 16), (True, 17)])
def test_the_shuffles_are_those_of_the_seed_however_threads_share_them(
    monkeypatch, recurring, models
):
    monkeypatch.setattr("scoring.kinds.dilemma.stability._NUMBERS_AT_ONCE", 700)
    shares = np.random.default_rng(7).random((3, 5, models))
    lots = np.random.RandomState(4).random_sample((199, 1 if recurring else 3, 5, models))
    null = kendalls_w(np.take_along_axis(shares[None], lots.argsort(), -1).mean(axis=2))
    table = results(shares, recurring=recurring)
    table["model"] = table["model"].str[1:].astype(int)
    done = []
    found = stability(
        by_model(table, "role"), shuffles=199, seed=4, progress=lambda *said: done.append(said[1:])
    )
    assert found.null_w == pytest.approx(null.mean(), abs=1e-12)
    assert found.p == (1 + (null >= found.w - 1e-12).sum()) / 200
    assert done[-1] == (199, 199)
