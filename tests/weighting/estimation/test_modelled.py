"""Modelled shares against simulated populations. `pytest -n0 -s` prints the manual's figures."""

import numpy as np
import pytest

from tabular.smallest_cell import SMALLEST_CELL
from tests.weighting.estimation.latent_population import survey
from weighting.estimation.answers import Answers
from weighting.estimation.modelled.contrasts import contrasts_of
from weighting.estimation.modelled.run import fit_model, model_groups
from weighting.estimation.modelled.usual_shares import pull_to_usual
from weighting.estimation.subgroups import Grouping
from weighting.estimation.variance import Design

SHAPES = {
    "sparse": {},
    "12 events": {"events": 12, "items": 100},
    "the size of the GSS": {"people": 875, "items": 44, "each": 580},
    "groups that differ on single items alone": {"structure": 0, "peculiar": 0.3, "items": 40},
    "no structure": {"structure": 0, "peculiar": 0, "items": 40, "is_skewed": False},
    "everyone answers everything": {"people": 600, "items": 20, "each": 600, "is_skewed": False},
}


def no_keys(answers):
    return np.zeros(len(answers.starts), int)


def fitted(drawn, design=None):
    variables = [each.codes for each in drawn.groupings]
    return fit_model(drawn.answers, no_keys(drawn.answers), design or drawn.design, variables)


def modelled(drawn):
    return model_groups(drawn.answers, no_keys(drawn.answers), drawn.design, drawn.groupings, [], 0)


def members_of(drawn):
    return {("all", "all"): np.ones(len(drawn.design.weights), bool)} | {
        (each.variable, level): each.codes == code
        for each in drawn.groupings
        for code, level in enumerate(each.levels)
    }


def measured(drawn, design=None):
    """Each group's coverage, and the squared errors of its modelled and its direct shares."""
    model, weights = fitted(drawn, design), drawn.design.weights
    for name, inside in members_of(drawn).items():
        truth, found = drawn.truth[name], model.figures(inside)
        direct = drawn.answers.shares(weights * inside)
        yield (
            np.mean((found.low <= truth) & (truth <= found.high)),
            np.mean((found.share - truth) ** 2),
            np.nanmean((direct - truth) ** 2),
        )


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_and_no_group_does_worse_than_by_its_direct_shares(shape):
    seeds = [list(measured(survey(seed, **SHAPES[shape]))) for seed in range(100, 108)]
    covered, error, direct = np.mean(seeds, axis=0).T
    ratio = error / direct
    print(f"\n{shape}: {covered.mean():.1%}, from {covered.min():.1%} to {covered.max():.1%};")
    print(f"error over direct {ratio[0]:.2f} for everyone, {ratio[-1]:.2f} for the smallest group")
    assert 0.92 <= covered.mean() <= 0.98
    assert covered.min() > 0.9
    assert ratio.max() <= 1.05


def test_the_simulation_punishes_ignoring_the_events():
    def covered(drawn):
        return next(measured(drawn, Design(drawn.design.weights, drawn.design.base, None)))[0]

    drawn = [survey(seed, events=12, people=875, items=44, each=580) for seed in range(6)]
    assert np.mean([covered(each) for each in drawn]) < 0.9
    assert np.mean([next(measured(each))[0] for each in drawn]) > 0.92


def test_groups_that_are_alike_are_seldom_said_to_differ():
    found = [
        group.over_alike.is_clear
        for seed in range(6)
        for group in modelled(survey(seed, **SHAPES["no structure"]))
    ]
    assert sum(found) <= 1


def test_the_check_finds_groups_that_differ_and_what_the_model_gained():
    drawn = survey(1, people=875, items=44, each=580, peculiar=0.3)
    groups = modelled(drawn)
    assert sum(group.over_alike.is_clear for group in groups) >= 3
    smallest = groups[-1]
    *_, (_, error, direct) = measured(drawn)
    assert smallest.over_direct.value == pytest.approx(
        5 * (direct - error), abs=3 * smallest.over_direct.se
    )


def test_under_30_answers_a_figure_takes_nothing_from_the_groups_own_residuals():
    drawn = survey(2, people=1500, items=40, each=450, peculiar=0.4)
    model, inside = fitted(drawn), drawn.groupings[-1].codes == 1
    counts = np.bincount(drawn.answers.item[inside[drawn.answers.respondent]])
    moved = drawn.answers.moved(model.figures(inside).share, model.figures(inside, False).share)
    assert 0 < np.mean(counts >= SMALLEST_CELL) < 1
    assert np.array_equal(moved > 0, counts >= SMALLEST_CELL)


def test_a_knowledge_item_gives_an_able_group_more_right_answers_wherever_its_key_is():
    rng, people, items = np.random.default_rng(3), 1000, 120
    is_able, keys = np.arange(people) < 80, rng.integers(1, 5, items)
    item, who = np.nonzero(rng.random((items, people)) < 0.2)
    is_right = rng.random(len(who)) < np.where(is_able[who], 0.85, 0.5)
    option = (keys[item] - 1 + ~is_right * rng.integers(1, 4, len(who))) % 4
    answers = Answers(who, 4 * item + option, np.full(items, 4))
    model = fit_model(answers, keys, Design(np.ones(people), np.ones(people), None), [is_able * 1])
    share, low, high = (v[answers.starts + keys - 1] for v in vars(model.figures(is_able)).values())
    assert 0.75 < share.mean() < 0.87
    assert np.mean((low < 0.85) & (high > 0.85)) > 0.9


def test_an_option_that_nobody_chose_has_a_narrow_interval():
    rng, people = np.random.default_rng(5), 400
    item, who = np.nonzero(rng.random((20, people)) < 0.5)
    answers = Answers(who, 5 * item + rng.integers(3, size=len(who)), np.full(20, 5))
    model = fit_model(answers, no_keys(answers), Design(np.ones(people), np.ones(people), None), [])
    assert model.figures(np.ones(people, bool)).high[4::5].max() < 0.04


def test_the_pull_lowers_the_error_of_like_items_and_leaves_few_items_alone():
    rng, none = np.random.default_rng(4), np.zeros(0, int)
    truth = rng.dirichlet([40, 60, 30], 200)
    found = rng.multinomial(100, truth) / 100
    answers = Answers(none, none, np.full(200, 3))
    pull = pull_to_usual(answers, found.ravel(), np.full(200, 100)).reshape(-1, 3)
    assert np.mean((found + pull - truth) ** 2) < 0.6 * np.mean((found - truth) ** 2)
    assert pull.sum(axis=1) == pytest.approx(0, abs=1e-9)
    assert not pull_to_usual(answers, found.ravel(), 100 * (np.arange(200) < 20)).any()


def odd_survey(seed):
    """A few people and items, with unanswered and unanimous items, and wild weights."""
    rng = np.random.default_rng(seed)
    people, items = rng.choice([1, 2, 5, 40, 150]), rng.choice([1, 2, 7, 30])
    counts = rng.choice([2, 3, 5, 11], items)
    asked = rng.random((items, people)) < rng.choice([0, 0.1, 1], (items, 1))
    asked[0, 0] = True
    item, who = np.nonzero(asked)
    option = rng.integers(counts[item]) * (rng.random(items) < 0.7)[item]
    answers = Answers(who, (np.cumsum(counts) - counts)[item] + option, counts)
    keys = rng.integers(1, counts + 1) * (rng.random(items) < 0.3)
    weights = np.exp(rng.normal(0, rng.choice([0, 2]), people))
    clusters = np.arange(people) % rng.choice([2, 12]) if people > 1 and seed % 2 else None
    codes = np.unique(rng.integers(3, size=people), return_inverse=True)[1]
    grouping = Grouping("group", list(map(str, range(codes.max() + 1))), codes)
    return answers, keys, Design(weights, weights, None, clusters), [grouping]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_survey_gets_shares_that_sum_to_one_inside_their_intervals(seed):
    answers, keys, design, groupings = odd_survey(seed)
    is_answered = answers.by_item(answers.by_option()) > 0
    for group in model_groups(answers, keys, design, groupings, [], seed):
        share, low, high = (values[is_answered] for values in vars(group.figures).values())
        assert answers.by_item(group.figures.share)[is_answered] == pytest.approx(1, abs=1e-4)
        assert np.all((low >= 0) & (low <= share) & (share <= high) & (high <= 1) & (low < high))
        assert np.isnan(group.figures.share[~is_answered]).all()
        assert group.shared_error > 0


@pytest.mark.parametrize("seed", range(10))
def test_codes_have_mean_0_and_variance_1_and_are_uncorrelated(seed):
    answers, keys, *_ = odd_survey(seed)
    found = contrasts_of(answers, keys)
    products = answers.per_item(found.share * found.codes[:, None] * found.codes[None])
    assert answers.per_item(found.share * found.codes) == pytest.approx(0, abs=1e-6)
    in_use = answers.per_item((found.share > 0) * 1)
    assert products.sum(axis=(0, 1)) == pytest.approx(np.clip(in_use - 1, 0, 6), abs=1e-6)
    assert np.trace(products) == pytest.approx(np.clip(in_use - 1, 0, 6), abs=1e-6)
