from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests

from weighting.psychometrics import dif, rasch
from weighting.psychometrics.dif import MantelHaenszel, mantel_haenszel, nonuniform_chi2
from weighting.psychometrics.discrimination import discriminate
from weighting.psychometrics.rasch import Scores
from weighting.psychometrics.simulation import Design, simulate

SPARSE = Design(people=3000, items=80, answers=(5, 25), gap=1)


def run(made):
    return dif.compare(made.scores, dif.match(made.scores), [made.contrast])


@pytest.fixture
def counts():
    return np.random.default_rng(1).integers(1, 30, (2, 2, 6, 5))


def test_mantel_haenszel_agrees_with_statsmodels(counts):
    ours = mantel_haenszel(counts)
    for item in range(6):
        theirs = sm.stats.StratifiedTable(counts[:, ::-1, item])
        assert ours.odds_ratio[item] == pytest.approx(theirs.oddsratio_pooled)
        assert ours.delta_se[item] == pytest.approx(2.35 * theirs.logodds_pooled_se)
        assert ours.p[item] == pytest.approx(theirs.test_null_odds(correction=True).pvalue)


def test_a_deviation_under_a_half_is_not_corrected():
    table = np.array([[10, 11], [10, 10]])
    plain = sm.stats.StratifiedTable([table]).test_null_odds(correction=False)
    assert mantel_haenszel(table[..., None, None]).chi2 == pytest.approx([plain.statistic])


def test_the_logistic_test_agrees_with_statsmodels(counts):
    score, group = np.tile(np.arange(5.0) ** 2, 2), np.repeat([0, 1], 5)
    design = np.column_stack([np.ones(10), score, group, score * group])
    for item, ours in enumerate(nonuniform_chi2(counts, score[:5])):
        outcomes = np.hstack(counts[:, ::-1, item]).T
        fits = [sm.GLM(outcomes, design[:, :k], sm.families.Binomial()).fit() for k in (3, 4)]
        assert ours == pytest.approx(fits[0].deviance - fits[1].deviance, abs=1e-6)


def test_an_item_that_the_score_separates_in_both_groups_is_not_non_uniform():
    group = [[[9, 9, 0, 0]], [[0, 0, 9, 9]]]
    assert nonuniform_chi2(np.array([group, group]), np.arange(4.0)) == pytest.approx([0], abs=1e-5)


def test_benjamini_hochberg_agrees_with_statsmodels_and_ignores_what_was_not_tested():
    p = np.random.default_rng(2).random(50).round(2) ** 3
    q = dif.benjamini_hochberg(np.insert(p, 7, np.nan))
    assert np.isnan(q[7])
    assert np.delete(q, 7) == pytest.approx(multipletests(p, method="fdr_bh")[1])


@pytest.mark.parametrize("p", [[], [np.nan], [0.3], [np.nan, 0.3]])
def test_benjamini_hochberg_leaves_one_test_or_none_as_it_is(p):
    np.testing.assert_array_equal(dif.benjamini_hochberg(np.array(p)), p)


@pytest.mark.parametrize(
    ("delta", "se", "p", "expected"),
    [
        (0.9, 0.1, 0.001, "A"),
        (-3, 2, 0.2, "A"),
        (1.4, 0.1, 0.001, "B"),
        (-1.6, 0.4, 0.001, "B"),
        (-1.6, 0.3, 0.001, "C"),
        (np.inf, np.nan, 0.001, "B"),
        (np.nan, np.nan, np.nan, ""),
    ],
)
def test_ets_classes(delta, se, p, expected):
    result = MantelHaenszel(*np.array([[1], [1], [p], [delta], [se]]))
    assert result.ets_class.tolist() == [expected]


def test_in_sparse_blocks_planted_items_are_found_at_the_false_discovery_rate():
    found, false = [], []
    for seed in range(20):
        made = simulate(SPARSE, seed)
        flagged = run(made)["flagged"].to_numpy()
        found.append(flagged[made.is_planted].mean())
        false.append((flagged & ~made.is_planted).sum() / max(flagged.sum(), 1))
    assert np.mean(found) > 0.8
    assert np.mean(false) < 0.05 + 2 * np.std(false) / np.sqrt(20) < 0.1


def test_a_group_that_knows_less_and_answers_fewer_items_is_not_mistaken_for_dif():
    made = simulate(replace(SPARSE, planted=0, answers=(30, 30)), 0)
    full = made.scores
    kept = made.contrast.reference[full.person] | (np.arange(len(full.right)) % 2 == 0)
    scores = replace(full, person=full.person[kept], item=full.item[kept], right=full.right[kept])
    totals, stratum = np.unique(scores.by_person(scores.right), return_inverse=True)
    by_total = dif.compare(scores, dif.Matching("", stratum, totals), [made.contrast])
    assert by_total["flagged"].sum() > 20
    assert run(replace(made, scores=scores))["flagged"].sum() <= 1


def test_a_gap_that_turns_round_with_ability_is_found_by_the_logistic_test():
    made = simulate(replace(SPARSE, planted=0, gap=0), 0)
    scores = made.scores
    turned = (scores.item == 0) & made.contrast.focal[scores.person]
    tests = run(replace(made, scores=replace(scores, right=scores.right ^ turned)))
    assert tests.loc[tests["nonuniform_flagged"], "item"].tolist() == [0]


def test_rasch_recovers_the_spread_and_order_of_ability():
    made = simulate(replace(SPARSE, planted=0, gap=0), 0)
    model = rasch.fit(made.scores)
    assert model.spread == pytest.approx(1, abs=0.06)
    assert np.corrcoef(model.ability, made.ability)[0, 1] > 0.8


@pytest.mark.parametrize("answers", [5, 40])
def test_discrimination_does_not_depend_on_how_many_items_people_answer(answers):
    made = simulate(replace(SPARSE, planted=0, gap=0, items=40, answers=(answers, answers)), 0)
    scores = made.scores
    found = discriminate(scores, rasch.fit(scores).rest_ability(scores))
    truth = [
        np.corrcoef(scores.right[own], made.ability[scores.person[own]])[0, 1]
        for own in scores.item == np.arange(40)[:, None]
    ]
    assert found.value.mean() == pytest.approx(np.mean(truth), abs=0.03)
    assert ((found.low < truth) & (truth < found.high)).mean() >= 0.9


def test_answers_with_nothing_in_common_give_no_discrimination():
    scores = simulate(SPARSE, 0).scores
    noise = replace(scores, right=np.random.default_rng(0).random(len(scores.right)) < 0.6)
    assert np.isnan(discriminate(noise, rasch.fit(noise).rest_ability(noise)).value).all()


def test_any_tiny_table_gives_chances_or_nothing():
    rng = np.random.default_rng(3)
    for _ in range(20):
        asked = rng.random((rng.integers(2, 12), 4)) < rng.choice([0.6, 1])
        asked[0, 0] = True
        right = rng.random(asked.sum()) < rng.choice([0, 0.5, 1])
        scores, focal = (
            Scores(*np.nonzero(asked), right, *asked.shape),
            rng.random(len(asked)) < 0.5,
        )
        tests = dif.compare(scores, dif.match(scores), [dif.Contrast(~focal, focal)])
        tested = tests[tests["ets_class"] != ""]
        assert tested[["p", "q", "nonuniform_p"]].stack().between(0, 1).all()
        assert tests.drop(tested.index)["p"].isna().all()
