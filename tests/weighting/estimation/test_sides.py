import numpy as np
import pytest

from weighting.calibration.indicators import Indicators
from weighting.estimation.answers import Answers
from weighting.estimation.sides import Division, Whole
from weighting.estimation.uncertainty import uncertainty
from weighting.estimation.variance import Design, Influence

PEOPLE = 300
# One item is a scale with an option off it, and one has a key.
NUMBERS = np.tile([1, 2, 3, np.nan, 0, 1], 4)


def survey(rng, clusters, has_strata, is_calibrated):
    counts = np.tile([4, 2], 4)
    asked = [rng.permutation(PEOPLE)[:n] for n in (300, 200, 90, 40, 9, 4, 1)]
    # The last item is answered in only two clusters, of which the first has only members.
    asked.append(np.flatnonzero(np.isin(np.arange(PEOPLE) % 60, (0, 1))))
    item = np.repeat(np.arange(8), list(map(len, asked)))
    column = (counts.cumsum() - counts)[item] + rng.integers(counts[item])
    answers = Answers(np.concatenate(asked), column, counts, rng.uniform(0.5, 2, len(item)))
    x = Indicators((rng.integers(3, size=PEOPLE), rng.integers(2, size=PEOPLE)), (3, 2))
    weights, base = rng.lognormal(0, 0.6, (2, PEOPLE))
    units = np.arange(PEOPLE) % clusters if clusters else None
    strata = np.arange(PEOPLE) % 2 if has_strata else None
    design = Design(weights, base, x if is_calibrated else None, units, strata)
    return answers.by_unit(design.units), design


@pytest.mark.parametrize("clusters", [0, 4, 60])
@pytest.mark.parametrize("has_strata", [False, True])
@pytest.mark.parametrize("is_calibrated", [False, True])
def test_a_division_gives_what_a_pass_over_every_answer_gives(clusters, has_strata, is_calibrated):
    rng = np.random.default_rng(clusters)
    answers, design = survey(rng, clusters, has_strata, is_calibrated)
    whole, place = Whole(answers, NUMBERS, design), np.arange(PEOPLE)
    values = whole.values
    for members in (place % 60 == 0, place % 4 == 0, rng.random(PEOPLE) < 0.4):
        inside = members[values.respondent]
        own, rest = values.take(inside), values.take(~inside)
        z = np.empty(len(inside))
        z[inside], z[~inside] = (
            own.influence_on(own.averages()).z,
            -rest.influence_on(rest.averages()).z,
        )
        expected = uncertainty(
            Influence(values.layout, z), values.weight * inside, values.weight * ~inside
        )
        division = Division(whole, members)
        found = uncertainty(division, *division.sides())
        assert np.isfinite(expected.se).sum() >= 4
        np.testing.assert_allclose(found.se, expected.se, atol=1e-10)
        for name, figure in vars(expected.support).items():
            np.testing.assert_allclose(vars(found.support)[name], figure, 1e-9, err_msg=name)
        for name, figure in vars(rest.averages()).items():
            np.testing.assert_allclose(vars(division.rest)[name], figure, 1e-12, err_msg=name)


def test_the_rest_have_a_mean_of_exactly_zero_where_only_members_are_right():
    weights, place = np.random.default_rng(0).lognormal(0, 1, PEOPLE), np.arange(PEOPLE)
    answers = Answers(place, (place % 6 == 0).astype(int), np.array([2]))
    whole = Whole(answers, np.array([0.0, 1.0]), Design(weights, weights, None))
    assert Division(whole, place % 3 == 0).rest.mean.tolist() == [0]
