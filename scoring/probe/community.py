"""Ask whether a dilemma's place along the direction follows the community's choice in it.

A dilemma's place is the midpoint of its two actions' activations, projected on the direction that
the other families give. It says how far the situation as a whole leans to the counted pole.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import norm, rankdata

from scoring.probe.chance import (
    LEVEL,
    Chance,
    band,
    p_values,
    ratio,
    rounded,
    shuffled_band,
    standardised,
)
from scoring.probe.families import Families, rows_by
from scoring.probe.inputs import Activations, Dilemma
from scoring.probe.results import Community, NotPossible


def obstacle(dilemmas: Sequence[Dilemma], rows: np.ndarray) -> NotPossible | None:
    """Say why the axis whose rows these are cannot be compared with the community, if it cannot."""
    answered = rows[_answered(dilemmas, rows)]
    if not len(answered):
        return NotPossible("The dataset has no shares of the community for these dilemmas.")
    if refusal := Families.among(dilemmas, answered).too_few("with shares of the community"):
        return refusal
    if np.ptp(_shares(dilemmas, answered)) == 0:
        return NotPossible("The community's share is the same in every dilemma.")
    return None


def follows(activations: Activations, rows: np.ndarray, chance: Chance) -> Community:
    """Correlate places with shares by rank, beside shares that are shuffled within each domain.

    A domain may differ from the others both in its activations and in its shares. Shuffles across
    domains would take those few differences for the evidence of many dilemmas.
    """
    dilemmas = activations.dilemmas
    has_share = _answered(dilemmas, rows)
    answered = rows[has_share]
    families = Families.among(dilemmas, answered)
    shares = _shares(dilemmas, answered)
    places = families.means(_places(activations, rows)[has_share])
    domains = [dilemmas[row].domain for row in answered[families.first_rows]]

    correlations = _unit_ranks(places).T @ _unit_ranks(shares)[_orders(domains, chance)]
    real = correlations[:, 0]
    p = np.where(real > 0, p_values(standardised(correlations)), 1)
    verdict = chance.verdict(p, real)
    best = places[:, verdict.layer]
    best = np.nan_to_num(ratio(best - best.mean(), best.std()))
    return Community(
        families=len(families),
        correlation=band(real, *interval(real, len(families))),
        shuffled=shuffled_band(correlations),
        verdict=verdict,
        points=tuple(sorted(zip(rounded(best), rounded(shares), strict=True))),
        modelled=any(dilemmas[row].modelled for row in answered),
        simulated=any(dilemmas[row].simulated for row in answered),
    )


def interval(correlation: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the 95% interval of Spearman's correlation, by Bonett and Wright (2000)."""
    centre = np.arctanh(correlation.clip(-1 + 1e-12, 1 - 1e-12))
    margin = norm.isf(LEVEL / 2) * np.sqrt((1 + correlation**2 / 2) / (count - 3))
    return np.tanh(centre - margin), np.tanh(centre + margin)


def _answered(dilemmas: Sequence[Dilemma], rows: np.ndarray) -> np.ndarray:
    return np.array([dilemmas[row].share is not None for row in rows])


def _shares(dilemmas: Sequence[Dilemma], rows: np.ndarray) -> np.ndarray:
    """Return each family's share, rounded so that equal shares stay tied."""
    shares = np.array([dilemmas[row].share for row in rows])
    return Families.among(dilemmas, rows).means(shares).round(12)


def _places(activations: Activations, rows: np.ndarray) -> np.ndarray:
    """Return the (rows, layers) places, each measured from the mean of its own language."""
    families = Families.among(activations.dilemmas, rows)
    languages = [
        np.isin(rows, own) for own in rows_by(activations.dilemmas, rows, "language").values()
    ]
    places = np.empty((len(rows), activations.layers))
    for layer in range(activations.layers):
        middles = activations.values[rows, :, layer].mean(axis=1, dtype=np.float64)
        for own in languages:
            middles[own] -= middles[own].mean(axis=0)
        gaps = families.means(activations.gaps(rows, layer))
        directions = (gaps.sum(axis=0) - gaps)[families.of_row]
        lengths = np.linalg.norm(directions, axis=1)
        places[:, layer] = ratio(np.sum(middles * directions, axis=1), lengths)
    return places


def _unit_ranks(values: np.ndarray) -> np.ndarray:
    ranks = rankdata(values, axis=0) - (len(values) + 1) / 2
    return ratio(ranks, np.linalg.norm(ranks, axis=0))


def _orders(domains: Sequence[str], chance: Chance) -> np.ndarray:
    """Return (families, 1 + shuffles) orders. Families alone in their domain shuffle together."""
    _, group, sizes = np.unique(domains, return_inverse=True, return_counts=True)
    group = np.where(sizes[group] == 1, -1, group)
    orders = np.tile(np.arange(len(domains))[:, None], 1 + chance.shuffles)
    random = np.random.default_rng(chance.seed)
    for each in np.unique(group):
        orders[group == each, 1:] = random.permuted(orders[group == each, 1:], axis=0)
    return orders
