"""When an item's modelled figures may be worked out again, and when they need noise."""

import numpy as np
import pytest

from governance.releases.disclosure import EVERYONE, Cell, Earlier
from governance.releases.modelled.cover import Blur, noise_needed
from governance.releases.modelled.renewal import Change, change_of
from weighting.estimation.answers import Answers
from weighting.estimation.modelled.shares import Figures

SHARES = [0.4, 0.6]


def earlier(now, then, version=1, is_alike=True):
    stayed = np.isin(now, then)
    cell = Cell({"shares": SHARES, "figures_from": version}, len(then), len(then), 1, 1)
    return Earlier(version, {EVERYONE: cell}, stayed * 1.0, {EVERYONE: stayed}, ~stayed, is_alike)


@pytest.mark.parametrize("is_alike", [True, False])
@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (range(100), Change.NONE),
        (range(109), Change.FEW),
        (range(110), Change.ENOUGH),
        (range(9, 100), Change.FEW),
        (range(10, 100), Change.ENOUGH),
        # Those who went may be back under other ids.
        (range(50, 154), Change.FEW),
        (range(200, 300), Change.FEW),
        (range(50, 160), Change.ENOUGH),
    ],
)
def test_ten_answers_must_have_come_or_gone_whatever_the_weighting(now, expected, is_alike):
    assert change_of(SHARES, [earlier(now, range(100), is_alike=is_alike)]) is expected


def test_the_same_people_with_another_answer_are_a_change_of_a_few():
    assert change_of([0.41, 0.59], [earlier(range(100), range(100))]) is Change.FEW


@pytest.mark.parametrize(("more", "expected"), [(1, Change.FEW), (10, Change.ENOUGH)])
def test_a_chain_of_releases_may_not_leave_a_few(more, expected):
    now = range(140 + more)
    past = [range(100), range(120), [*range(100), *range(120, 140)]]
    history = [earlier(now, then, n + 1, is_alike=False) for n, then in enumerate(past)]
    assert change_of(SHARES, history) is expected


def direct(weights, *levels):
    """The rows of everyone, and of the first so many people for each level."""
    return weights * np.array([np.arange(len(weights)) < end for end in (len(weights), *levels)])


def test_weights_that_follow_the_shown_levels_or_vary_widely_need_no_noise():
    assert noise_needed(direct(np.repeat([2.0, 0.5], [40, 80]), 40)) == 0
    assert noise_needed(direct(np.random.default_rng(0).uniform(0.2, 3, 120), 40)) == 0


def test_one_heavy_person_is_hidden_in_the_difference_from_the_direct_figure():
    weights = np.append(np.ones(119), 6)
    assert noise_needed(direct(weights)) * 120**2 == pytest.approx(5**2, rel=0.01)


def test_a_hidden_level_with_a_weight_of_its_own_is_covered():
    weights = np.repeat([2.0, 1.0, 1.5], [40, 60, 20])
    # Twenty people differ by a half each, and the noise is worth ten more.
    assert noise_needed(direct(weights, 40)) * 120**2 == pytest.approx(10 * 0.5**2, rel=0.01)


def test_the_noise_has_the_size_asked_for_and_the_intervals_allow_for_it():
    answers = Answers(np.zeros(0, int), np.zeros(0, int), np.full(4000, 2))
    shares, variances = np.tile(SHARES, 4000), np.tile([0.01, 0], 2000)
    blur = Blur(answers, shares, variances, np.random.default_rng(0))
    found = blur.applied(Figures(shares, shares - 0.01, shares + 0.01))
    assert found.share[::4].std() == pytest.approx(np.sqrt(0.01 * 0.24), rel=0.05)
    assert ((found.low < shares) & (shares < found.high))[::4].mean() == pytest.approx(
        0.95, abs=0.02
    )
    assert (found.share[2::4], found.low[2::4]) == (pytest.approx(0.4), pytest.approx(0.39))
