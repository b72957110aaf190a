"""Fit latent scores for people and slopes for items, by probabilistic PCA of the coded answers.

A code y of person p on item i is bᵢ·(tₚ − cᵢ) plus noise, where cᵢ is the mean score of those who
answered the item. Scores have a Gaussian prior whose mean is linear in the person's demographics.
Slopes have one that is learnt over all items of a family. Both are fitted by variational EM (Ilin
and Raiko, 2010), which shrinks to nothing the scores that the answers do not support.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from weighting.estimation.answers import Answers
from weighting.estimation.modelled.contrasts import Contrasts

MOST_SCORES = 20
# Later contrasts say little of a person. They get slopes, but do not shape the scores.
SHAPING = 3
ROUNDS, ROUNDS_FROM_A_START = 20, 5
# As many people at the mean as this stand behind each demographic's effect on the scores.
RIDGE = 10.0
# As many items as this pull a family's prior toward equal, independent slopes.
PRIOR_ITEMS = 2.0
LEAST_NOISE = 0.1


@dataclass(frozen=True)
class Slopes:
    """One contrast's `mean` (items × scores), its `covariance`, and each item's `noise`."""

    mean: np.ndarray
    covariance: np.ndarray
    noise: np.ndarray


@dataclass(frozen=True)
class Factors:
    """People's `scores` with their `covariance`, each item's `centre`, and slopes by contrast."""

    scores: np.ndarray
    covariance: np.ndarray
    centre: np.ndarray
    slopes: list[Slopes]


def fit(
    answers: Answers,
    contrasts: Contrasts,
    families: np.ndarray,
    traits: np.ndarray,
    start: Factors | None = None,
) -> Factors:
    """Fit the model, afresh or from a `start` that was fitted to most of the same answers.

    `families` numbers the items that share a prior, and `traits` is people × centred demographics.
    """
    shape = (len(families), len(traits))
    places = (answers.item, answers.respondent)
    asked = sparse.csr_array((np.ones(len(answers.column)), places), shape)
    coded = [sparse.csr_array((code[answers.column], places), shape) for code in contrasts.codes]
    regressions = [_Regression(each, families) for each in coded]
    shaping = regressions[:SHAPING]
    if start:
        scores, covariance = start.scores, start.covariance
        for regression, slopes in zip(regressions, start.slopes, strict=True):
            regression.learn_from(slopes)
    else:
        scores = _first_scores(coded[:SHAPING], _score_count(*shape, asked.nnz))
        covariance = np.zeros((*scores.shape, scores.shape[1]))
    askers = asked.T
    ridge = traits.T @ traits + RIDGE * np.eye(traits.shape[1])
    for _ in range(ROUNDS_FROM_A_START if start else ROUNDS):
        centre, gram = _moments(asked, scores, covariance)
        expected = traits @ np.linalg.solve(ridge, traits.T @ scores)
        spread = (scores - expected).T @ (scores - expected) / len(scores) + covariance.mean(axis=0)
        prior = np.linalg.inv(spread + 1e-6 * np.eye(len(spread)))
        precision, pull = np.zeros_like(gram), expected @ prior
        for regression in shaping:
            slopes = regression.update(scores, gram)
            precision += _squares(slopes) * (regression.is_used / slopes.noise)[:, None, None]
            pull += regression.by_person @ (slopes.mean / slopes.noise[:, None])
        pull += askers @ _times(precision, centre)
        covariance = np.linalg.inv(_summed(askers, precision) + prior)
        scores = _times(covariance, pull)
        scores -= scores.mean(axis=0)
    centre, gram = _moments(asked, scores, covariance)
    # The scores were not drawn from these codes, so their own uncertainty biases no slope.
    plain = _moments(asked, scores, np.zeros_like(covariance))[1]
    for regression in regressions[SHAPING:]:
        for _ in range(ROUNDS_FROM_A_START if start else ROUNDS // 2):
            regression.update(scores, plain)
    last = [r.update(scores, gram if r in shaping else plain) for r in regressions]
    return Factors(scores, covariance, centre, last)


class _Regression:
    """One contrast's regressions on the scores, with the priors that they have learnt so far."""

    def __init__(self, coded: sparse.csr_array, families: np.ndarray) -> None:
        self.coded, self.by_person = coded, coded.T
        self.total = coded.power(2).sum(axis=1)
        self.is_used = self.total > 0
        self.members = {each: np.flatnonzero(families == each) for each in np.unique(families)}
        used = {family: items[self.is_used[items]] for family, items in self.members.items()}
        self.used = {family: items for family, items in used.items() if len(items)}
        self.noise = np.full(len(families), 0.8)
        self.priors: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def update(self, scores: np.ndarray, gram: np.ndarray) -> Slopes:
        """Return each item's posterior slopes, and learn the priors and the noise from them."""
        cross, count = self.coded @ scores, scores.shape[1]
        precision, pull = gram / self.noise[:, None, None], cross / self.noise[:, None]
        for family, items in self.members.items():
            mean, inverse = self.priors.get(family) or (np.zeros(count), 50 * np.eye(count))
            precision[items] += inverse
            pull[items] += inverse @ mean
        covariance = np.linalg.inv(precision) * self.is_used[:, None, None]
        mean = _times(covariance, pull)
        squares = _squares(Slopes(mean, covariance, self.noise))
        left = self.total - 2 * (mean * cross).sum(axis=1) + np.einsum("ijk,ijk->i", squares, gram)
        noise = np.clip((left + 1) / (self.total + 1), LEAST_NOISE, 1)
        self.learn_from(slopes := Slopes(mean, covariance, noise))
        return slopes

    def learn_from(self, slopes: Slopes) -> None:
        self.noise = slopes.noise
        for family, own in self.used.items():
            count, means = len(own), slopes.mean[own]
            mean = means.sum(axis=0) / (count + PRIOR_ITEMS)
            apart = means - mean
            spread = apart.T @ apart + slopes.covariance[own].sum(axis=0)
            even = np.eye(len(mean)) * (np.trace(spread) / len(mean) / count + 1e-9)
            covariance = (spread + PRIOR_ITEMS * even) / (count + PRIOR_ITEMS)
            self.priors[family] = (mean, np.linalg.inv(covariance))


def _score_count(items: int, people: int, answers: int) -> int:
    """Return about twice the root of a person's answers, which is as much as they can support."""
    return int(max(min(2 * np.sqrt(answers / people), MOST_SCORES, items / 2, people / 2), 1))


def _first_scores(coded: list[sparse.csr_array], count: int) -> np.ndarray:
    """Return the codes’ leading singular vectors, by subspace iteration from a fixed start."""
    stacked = sparse.vstack(coded, format="csr")
    scores = np.random.default_rng(0).normal(size=(stacked.shape[1], count))
    for _ in range(8):
        scores = np.linalg.qr(stacked.T @ (stacked @ scores))[0]
    return scores * np.sqrt(len(scores))


def _moments(
    asked: sparse.csr_array, scores: np.ndarray, covariance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean score of those who answered each item, and their sum of squares about it."""
    counts = np.maximum(asked.sum(axis=1), 1)[:, None]
    centre = asked @ scores / counts
    gram = _summed(asked, _outer(scores) + covariance)
    return centre, gram - counts[:, :, None] * _outer(centre)


def _summed(rows: sparse.sparray, matrices: np.ndarray) -> np.ndarray:
    """Sum symmetric matrices as `rows` says. Only one triangle is summed, which halves the work."""
    upper, place = _triangle(matrices.shape[1])
    return (rows @ np.ascontiguousarray(matrices[:, *upper]))[:, place]


@cache
def _triangle(size: int) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
    """Return the indices of a square's upper triangle, and each cell's place among them."""
    upper = np.triu_indices(size)
    place = np.zeros((size, size), int)
    place[upper] = place.T[upper] = np.arange(len(upper[0]))
    return upper, place


def _outer(vectors: np.ndarray) -> np.ndarray:
    return vectors[:, :, None] * vectors[:, None, :]


def _squares(slopes: Slopes) -> np.ndarray:
    return _outer(slopes.mean) + slopes.covariance


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[:, :, None])[:, :, 0]
