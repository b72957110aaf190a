"""Who counts toward each group's total. These need no database."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from governance.releases.modelled.isolation import too_narrow
from governance.releases.modelled.totals import safe_totals


def spans(count, *groups):
    """Everyone, and then a group for each list of (start, stop) pairs."""
    rows = np.zeros((len(groups), count), bool)
    for row, parts in zip(rows, groups, strict=True):
        for start, stop in parts:
            row[start:stop] = True
    return np.vstack([np.ones(count, bool), rows])


def totals_of(groups, weights=None, seed=0):
    weights = np.ones(groups.shape[1]) if weights is None else weights
    return safe_totals(groups, weights, np.random.default_rng(seed))


def fewest(members):
    """The least Σ|part| with one person's part at 1, by the primal programme for every atom."""
    atoms, counts = np.unique(members.T.astype(float), axis=0, return_counts=True)
    width, slack = atoms.shape[1], -np.eye(len(atoms))
    return min(
        linprog(
            np.append(np.zeros(width), counts),
            A_ub=np.block([[atoms, slack], [-atoms, slack]]),
            b_ub=np.zeros(2 * len(atoms)),
            A_eq=[np.append(atom, np.zeros(len(atoms)))],
            b_eq=[1],
            bounds=(None, None),
        ).fun
        for atom in atoms
        if atom.any()
    )


def held(rows):
    """The most of Σd² that each person holds in any combination of the rows."""
    _, sizes, basis = np.linalg.svd(rows, full_matrices=False)
    return (basis[sizes > 1e-9 * sizes[0]] ** 2).sum(axis=0)


def random_study(rng):
    count, rows = rng.integers(150, 500), []
    for _ in range(rng.integers(1, 3)):
        shares = rng.dirichlet(np.ones(rng.integers(2, 5)))
        codes = rng.choice(len(shares), count, p=shares)
        codes[rng.choice(count, rng.choice([0, 1, 5, 20]), replace=False)] = -1
        rows += [codes == code for code in range(len(shares))]
    for _ in range(rng.integers(0, 3)):
        one, other = (rows[place] for place in rng.choice(len(rows), 2))
        rows.append(rng.choice([one | other, one & other]) | (rng.random(count) < 0.01))
    return np.array([np.ones(count, bool), *rows]), np.exp(rng.normal(0, 1, count))


@pytest.mark.parametrize("seed", range(20))
def test_no_combination_of_random_groups_isolates_under_thirty(seed):
    groups, weights = random_study(np.random.default_rng(seed))
    found = totals_of(groups, weights, seed)
    released = found.members[found.is_released]
    assert found.is_released[0]
    assert not (found.members & ~groups).any()
    assert (groups[found.is_released].sum(axis=1) >= 50).all()
    assert (released.sum(axis=1) >= 0.75 * groups[found.is_released].sum(axis=1)).all()
    assert fewest(released) >= 30 - 1e-6
    assert held(released * found.weights).max() < 0.175
    assert (too_narrow(groups) is None) == (fewest(groups) >= 30 - 1e-6)


def test_two_groups_taken_from_their_union_and_one_person_leave_nobody():
    groups = spans(1000, [(0, 60)], [(60, 130)], [(0, 131)])
    assert np.flatnonzero(too_narrow(groups).part.round(6)).tolist() == [130]
    found = totals_of(groups)
    assert found.is_released.all()
    assert (found.members[3] == found.members[1] | found.members[2]).all()


def test_a_few_blanks_are_left_out_and_both_large_groups_keep_their_figures():
    found = totals_of(spans(1000, [(0, 600)], [(600, 997)]))
    assert found.members.sum(axis=1).tolist() == [997, 600, 397]
    assert not found.members[:, 997:].any()


def test_a_tiny_level_stays_in_where_it_is_much_of_a_small_group():
    # Twenty people are in neither large level, and make up a third of a small group.
    groups = spans(3000, [(0, 1800)], [(1800, 2980)], [(0, 40), (2980, 3000)])
    found = totals_of(groups)
    assert (found.members == groups)[:, 2980:].all()
    assert (groups & ~found.members).sum() == 10
    assert fewest(found.members) >= 30 - 1e-6


def test_people_in_several_small_groups_stay_in_all_of_them():
    groups = spans(2000, *([(0, 5), (100 * n, 100 * n + 45)] for n in range(1, 5)))
    assert held(groups.astype(float))[0] > 1 / 30
    assert (totals_of(groups).members == groups).all()


def test_groups_begin_at_fifty():
    found = totals_of(spans(500, [(0, 49)], [(100, 150)]))
    assert found.is_released.tolist() == [True, False, True]


def test_the_smallest_group_goes_where_too_much_of_one_would_have_to():
    # Each of these is the one before it and twelve more people.
    groups = spans(400, *([(0, 50 + 12 * n)] for n in range(8)))
    found = totals_of(groups)
    assert 1 < found.is_released.sum() < 9
    assert fewest(found.members[found.is_released]) >= 30 - 1e-6


def test_a_heavy_person_is_trimmed_and_nobody_else():
    weights = np.ones(300)
    weights[0] = 40
    found = totals_of(spans(300, [(0, 60)]), weights)
    assert found.weights[0] < 3
    assert set(found.weights[1:].round(3)) == {0.667, 1.5}


def change(kind, moved, groups, weights):
    """Return the memberships and weights after the `moved` people have changed in some way."""
    groups, weights = groups.copy(), weights.copy()
    if kind == "reweighted":
        weights[moved] *= 8
    else:
        groups[0 if kind == "went" else 1 :, moved] = False
    return groups, weights


@pytest.mark.parametrize(
    ("kind", "count", "releases"),
    list(product(["went", "left a group", "reweighted"], [1, 9], [1, 3])),
)
def test_no_combination_of_releases_isolates_the_few_who_changed(kind, count, releases):
    """The attacker takes the best combination of all groups in all releases, before and after.

    They know everything but the lots, and even who is who, so another id could not help them.
    """
    rng = np.random.default_rng(count)
    groups = spans(400, [(0, 64)], [(64, 300)], [(50, 120)])
    weights = np.exp(rng.normal(0, 0.7, 400))
    moved = np.argsort(-weights[:50])[:count]
    states = [(groups, weights), change(kind, moved, groups, weights)]
    draws = [
        [totals_of(*state, seed=100 * n + s) for s in range(12)] for n, state in enumerate(states)
    ]
    rows = [np.array([each.members * each.weights for each in side]) for side in draws]
    # The mean of several releases has the same expected weights, and less of the lots' variance.
    means = np.vstack([side.mean(axis=0) for side in rows])
    noise = np.zeros((8, 8))
    for place, side in zip((slice(0, 4), slice(4, 8)), rows, strict=True):
        apart = side - side.mean(axis=0)
        noise[place, place] = np.einsum("dgp,dhp->gh", apart, apart) / (11 * releases)
    theirs = means[:, moved] @ means[:, moved].T
    share = np.linalg.eigvals(np.linalg.solve(means @ means.T + noise, theirs)).real.max()
    assert share < (0.5 if count == 1 else 0.9)
    # Without the lots, the same change is all that two releases differ by.
    plain = np.vstack([own * each for own, each in states])
    assert held(plain)[moved].sum() > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_many_strata_with_blanks_and_nested_groups_cost_no_group_its_figures(seed):
    rng, count = np.random.default_rng(seed), 1200
    strata = [(0.42, 0.28, 0.2, 0.08), (0.33, 0.6, 0.01, 0.02, 0.02), *[(0.5, 0.3, 0.1, 0.08)] * 6]
    codes = [rng.choice(len(each) + 1, count, p=[*each, 0.02]) for each in strata]
    levels = [own == code for own in codes for code in range(own.max())]
    age, gender = codes[:2]
    named = [(age == 3) & (gender == 1), (age == 0) & (gender == 0), np.isin(gender, [2, 3, 4])]
    groups = np.array([np.ones(count, bool), *levels, *named])
    found = totals_of(groups, np.exp(rng.normal(0, 0.6, count)), seed)
    assert (found.is_released == (groups.sum(axis=1) >= 50)).all()
