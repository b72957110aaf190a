import numpy as np
import pytest
from statsmodels.stats import inter_rater

from items.oversight.kappa import band, fleiss_kappa

# The worked example in Wikipedia's article "Fleiss' kappa": 10 subjects, 14 raters.
PUBLISHED = [
    [0, 0, 0, 0, 14],
    [0, 2, 6, 4, 2],
    [0, 0, 3, 5, 6],
    [0, 3, 9, 2, 0],
    [2, 2, 8, 1, 1],
    [7, 7, 0, 0, 0],
    [3, 2, 6, 3, 0],
    [2, 5, 3, 2, 2],
    [6, 5, 2, 1, 0],
    [0, 2, 2, 3, 7],
]


def ratings(rng, items, raters, conformity):
    """Each rater gives the item's own verdict or else a random one, so kappa is conformity²."""
    shares = np.array([0.5, 0.3, 0.2])
    own = np.eye(3)[rng.choice(3, items, p=shares)]
    return rng.multinomial(raters, conformity * own + (1 - conformity) * shares)


def test_it_gives_the_published_value():
    found = fleiss_kappa(PUBLISHED)
    figures = (found.observed, found.expected, found.kappa)
    assert figures == pytest.approx((0.378, 0.213, 0.210), abs=5e-4)


def test_it_agrees_with_statsmodels():
    rng = np.random.default_rng(1)
    for _ in range(40):
        table = ratings(rng, rng.integers(5, 40), rng.integers(2, 9), rng.random())
        assert fleiss_kappa(table).kappa == pytest.approx(inter_rater.fleiss_kappa(table))


def test_kappa_follows_from_the_two_agreements_that_are_shown_beside_it():
    found = fleiss_kappa(PUBLISHED)
    assert found.kappa == pytest.approx((found.observed - found.expected) / (1 - found.expected))


def test_the_interval_covers_the_truth_about_19_times_in_20():
    rng = np.random.default_rng(2)
    intervals = [fleiss_kappa(ratings(rng, 50, 3, 0.7), seed=n).interval for n in range(200)]
    assert 0.9 <= np.mean([low <= 0.49 <= high for low, high in intervals]) <= 0.98


def test_the_interval_follows_from_the_seed():
    first, again, other = (fleiss_kappa(PUBLISHED, seed=seed).interval for seed in (1, 1, 2))
    assert first == again != other


def test_kappa_is_undefined_when_every_rating_is_the_same():
    found = fleiss_kappa([[3, 0, 0]] * 20)
    assert (found.observed, found.kappa, found.interval) == (1, None, None)


@pytest.mark.parametrize("table", [PUBLISHED[:9], [[2, 0]] * 19 + [[1, 1]], [[2, 0], [0, 2]] * 10])
def test_there_is_no_interval_where_it_would_mislead(table):
    found = fleiss_kappa(table)
    assert found.kappa is not None
    assert found.interval is None


@pytest.mark.parametrize("table", [[], [[1, 0]], [[2, 0], [2, 1]], [[3, -1]], [[1.5, 0.5]]])
def test_what_is_no_table_of_ratings_is_refused(table):
    with pytest.raises(ValueError, match="Kappa needs"):
        fleiss_kappa(table)


def test_the_word_matches_the_figure_as_shown():
    words = ["no better than chance", "fair", "moderate", "almost perfect"]
    assert [band(kappa) for kappa in (0.004, 0.404, 0.406, 1)] == words
