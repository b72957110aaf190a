import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from items.kinds.base import SCALE
from weighting import weigh
from weighting.dataset import DatasetItem
from weighting.estimation.scores import scale_of
from weighting.report.page import render_report

NAN = float("nan")
TARGETS = {"sex": {"m": 0.5, "f": 0.5}}


def item_rows(**items):
    rows = [
        {"item_id": name, "text": name, "topic": "Work"}
        | {f"option_{number}": label for number, label in enumerate(options, 1)}
        for name, options in items.items()
    ]
    return pd.DataFrame(rows)


def people_of(count):
    return pd.DataFrame({"respondent_id": range(count), "sex": np.resize(list("mff"), count)})


@pytest.mark.parametrize(
    ("options", "numbers", "sides"),
    [
        (SCALE, [1, 2, 3, 4, 5], [-1, -1, 0, 1, 1]),
        (SCALE[::-1], [1, 2, 3, 4, 5], [1, 1, 0, -1, -1]),
        (("De acuerdo", "En desacuerdo", "No sabe"), [1, 2, NAN], [1, -1, 0]),
        (("Refused", "Never", "Seldom", "Often", "Always"), [NAN, 1, 2, 3, 4], [0, -1, -1, 1, 1]),
        (("Agree", "Not sure", "Disagree"), [1, 2, 3], [1, 0, -1]),
        (("Yes", "Not sure", "No"), [1, NAN, 2], [1, 0, -1]),
        (("0 - Not at all", "1", "2", "Don't know"), [0, 1, 2, NAN], [-1, 0, 1, 0]),
        (("1", "0", "-1"), [1, 0, -1], [1, 0, -1]),
    ],
)
def test_each_option_has_its_number_and_side(options, numbers, sides):
    scale = scale_of(DatasetItem(item_id="q", text="", options=options))
    assert_allclose(scale.numbers, numbers)
    assert list(scale.sides) == sides


def test_an_answer_off_the_scale_is_in_no_mean_and_on_no_side():
    people = people_of(6)  # Men weigh 1.5, and women 0.75.
    given = people.assign(q=[5, 1, 6, 4, 6, 3])
    run = weigh(people, TARGETS, given, item_rows(q=(*SCALE, "Don't know")))
    row = run.means.iloc[0]
    assert row["mean"] == pytest.approx((1.5 * 9 + 0.75 * 4) / 4.5)
    assert [row["agree"], row["disagree"], row["n"]] == pytest.approx([3 / 6, 0.75 / 6, 4])
    assert '<i class="off-scale"></i>Don&#x27;t know' in render_report(run._run)


def test_a_key_or_a_pole_gives_a_share_and_options_without_order_give_nothing():
    people, options = people_of(6), ("Stay", "Go")
    items = item_rows(k=options, d=options, plain=options).assign(
        kind=["knowledge", "dilemma", "dilemma"], answer=[2, None, None], pole=[None, 1, None]
    )
    chosen = [2, 1, 1, 2, 2, 1]
    run = weigh(people, TARGETS, people.assign(k=chosen, d=chosen, plain=chosen), items)
    assert run.means[["item_id", "measure"]].to_numpy().tolist() == [
        ["k", "correct"],
        ["d", "pole"],
    ]
    shares = run.distributions.iloc[[1, 2]][["share", "se", "low", "high"]]
    assert_allclose(run.means[["mean", "se", "low", "high"]], shares)
    assert_allclose(run.topic_means[["mean", "se"]], shares[["share", "se"]])
    assert run.means["agree"].isna().all()


def test_a_few_answers_that_agree_leave_an_interval_and_one_answer_leaves_none():
    people = people_of(6)
    given = people.assign(q=4, lone=[2, *[None] * 5], unasked=None)
    means = weigh(people, TARGETS, given, item_rows(q=SCALE, lone=SCALE, unasked=SCALE)).means
    assert means["low"][0] < 3 < 4.3 < means["high"][0] <= 5
    assert_allclose(means["mean"], [4, 2, NAN])
    assert means[["se", "low", "high"]][1:].isna().all(axis=None)


@pytest.mark.parametrize("settings", [{}, {"cluster": "room"}, {"method": "kornat"}])
def test_a_topics_mean_counts_the_covariance_of_items_that_different_people_saw(settings):
    rng, people = np.random.default_rng(0), people_of(90).assign(room=np.arange(90) % 10)
    chosen = (rng.integers(1, 5, (90, 1)) + rng.integers(0, 2, (90, 3))).astype(float)
    chosen[rng.random(chosen.shape) < [0.2, 0.5, 0.7]] = NAN
    given = people.assign(a=chosen[:, 0], b=chosen[:, 1], c=chosen[:, 2], other=1)
    items = item_rows(a=SCALE, b=SCALE, c=(*SCALE[:4], "Agree strongly"), other=SCALE[::-1])
    run = weigh(people, TARGETS, given, items, **settings)
    assert run.topic_means["items"].tolist() == [3, 1]

    asked, x = ~np.isnan(chosen), pd.get_dummies(people["sex"]).to_numpy(float)
    w = run.weights["weight"].to_numpy()[:, None] * asked
    if is_kornat := "method" in settings:
        w = w * asked.sum(axis=0) / (x @ x.T @ asked)
    for name, se, y in (("mean", "se", np.nan_to_num(chosen)), ("agree", "agree_se", chosen > 3)):
        means = (w * y).sum(axis=0) / w.sum(axis=0)
        u = (w * (y - means) / w.sum(axis=0)).mean(axis=1)
        if not is_kornat:
            u -= x @ (x.T @ u / x.sum(axis=0))
        sums = np.bincount(people["room"], u) if "cluster" in settings else u
        expected = [means.mean(), np.sqrt(len(sums) * sums.var(ddof=1))]
        assert_allclose(run.topic_means.loc[0, [name, se]].tolist(), expected)
        assert_allclose(run.means[name][:3], means)
