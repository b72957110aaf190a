"""Fit latent scores for people and slopes for items, by probabilistic PCA of the coded answers.

A code y of person p on item i is bᵢ·(tₚ − cᵢ) plus noise, where cᵢ is the mean score of those who
answered the item. Scores have a Gaussian prior whose mean is linear in the person's demographics.
Slopes have one that is learnt over all items of a family. Both are fitted by variational EM (Ilin
and Raiko, 2010), which shrinks to nothing the scores that the answers do not support.

Covariances are stacks of `triangles`, with one matrix for each person or item.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tabular.steps import steps
from weighting.estimation.answers import Answers
from weighting.estimation.bins import stable_order
from weighting.estimation.modelled import triangles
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
# The covariances of so many people fit in the processor's cache.
_PEOPLE_AT_ONCE = 192


@dataclass(frozen=True)
class Slopes:
    """One contrast's `mean` (items × scores), its `covariance`, and each item's `noise`."""

    mean: np.ndarray
    covariance: np.ndarray
    noise: np.ndarray

    @property
    def is_used(self) -> np.ndarray:
        """Say of each item whether its answers vary in this contrast."""
        return self.covariance[0] > 0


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
    places = (answers.item.astype(np.int32), answers.respondent.astype(np.int32))
    asked = sparse.csr_array((np.ones(len(answers.column)), places), shape)
    coded = [sparse.csr_array((code[answers.column], places), shape) for code in contrasts.codes]
    shaping = [_Regression(each, families, np.arange(shape[0])) for each in coded[:SHAPING]]
    later = [
        _Regression(each, families, np.flatnonzero(abs(each).sum(axis=1)))
        for each in coded[SHAPING:]
    ]
    if start:
        scores, covariance = start.scores, start.covariance
        for regression, slopes in zip(shaping + later, start.slopes, strict=True):
            regression.start_from(slopes)
    else:
        scores = _first_scores(coded[:SHAPING], _score_count(*shape, asked.nnz))
        covariance = np.zeros_like(triangles.outer(scores))
    tiled = _tiled(asked)
    askers, counts = tiled.T, asked.sum(axis=1)
    ridge = traits.T @ traits + RIDGE * np.eye(traits.shape[1])
    for _ in steps(range(ROUNDS_FROM_A_START if start else ROUNDS), "round"):
        centre, gram = _moments(tiled, counts, scores, covariance)
        expected = traits @ np.linalg.solve(ridge, traits.T @ scores)
        spread = (scores - expected).T @ (scores - expected) / len(scores)
        spread += triangles.unpacked(covariance.mean(axis=1))
        prior = np.linalg.inv(spread + 1e-6 * np.eye(len(spread)))
        precision, pull = np.zeros_like(gram), expected @ prior
        for regression in shaping:
            slopes = regression.update(scores, gram, precision)
            pull += regression.by_person @ (slopes.mean / slopes.noise[:, None])
        pull += askers @ triangles.times(precision, centre)
        precision = _summed(askers, precision)
        precision += triangles.packed(prior)[:, None]
        covariance = triangles.inverse(precision)
        scores = triangles.times(covariance, pull)
        scores -= scores.mean(axis=0)
    centre, gram = _moments(tiled, counts, scores, covariance)
    last = [regression.update(scores, gram) for regression in shaping]
    for regression in later:
        # The scores were not drawn from these codes, so their own uncertainty biases no slope.
        plain = _moments(asked[regression.items], counts[regression.items], scores, 0)[1]
        for _ in range(ROUNDS_FROM_A_START if start else ROUNDS // 2):
            regression.update(scores, plain)
        last.append(_of_all(regression.update(scores, plain), regression.items, shape[0]))
    return Factors(scores, covariance, centre, last)


class _Regression:
    """One contrast's regressions of some `items` on the scores, with the priors learnt so far."""

    def __init__(self, coded: sparse.csr_array, families: np.ndarray, items: np.ndarray) -> None:
        self.items, self.coded = items, _tiled(own := coded[items])
        self.by_person, self.total = self.coded.T, own.power(2).sum(axis=1)
        self.is_used = self.total > 0
        # As families × items. An item that does not use the contrast has no part in its prior.
        self.members = (np.unique(families)[:, None] == families[items]).astype(float)
        self.used = self.members * self.is_used
        self.noise = np.full(len(items), 0.8)
        self.priors: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def update(
        self, scores: np.ndarray, gram: np.ndarray, told: np.ndarray | None = None
    ) -> Slopes:
        """Return each item's posterior slopes b, and learn the priors and the noise from them.

        To `told` is added E[bbᵀ] over the noise: the precision that an answer gives to scores.
        """
        cross, count = self.coded @ scores, scores.shape[1]
        vague = np.zeros(count), 50 * np.eye(count)
        priors = [self.priors.get(family, vague) for family in range(len(self.members))]
        of_priors = np.transpose([triangles.packed(inverse) for _, inverse in priors])
        pull = cross / self.noise[:, None] + self.members.T @ [each @ mean for mean, each in priors]
        slopes = Slopes(np.empty(pull.shape), np.empty(gram.shape), np.empty(len(pull)))
        for some in triangles.batches(len(pull)):
            precision = gram[:, some] / self.noise[some] + of_priors @ self.members[:, some]
            slopes.covariance[:, some] = covariance = (
                triangles.inverse(precision) * self.is_used[some]
            )
            slopes.mean[some] = mean = triangles.times(covariance, pull[some])
            squares, total = triangles.outer(mean) + covariance, self.total[some]
            left = total - 2 * (mean * cross[some]).sum(axis=1)
            left += triangles.inner(squares, gram[:, some])
            slopes.noise[some] = noise = np.clip((left + 1) / (total + 1), LEAST_NOISE, 1)
            if told is not None:
                told[:, some] += squares / noise
        self._learn_from(slopes)
        return slopes

    def start_from(self, slopes: Slopes) -> None:
        """Learn the priors and the noise from an earlier fit's slopes of all items."""
        own = self.items
        self._learn_from(Slopes(slopes.mean[own], slopes.covariance[:, own], slopes.noise[own]))

    def _learn_from(self, slopes: Slopes) -> None:
        self.noise = slopes.noise
        for family, own in enumerate(self.used):
            if not (count := own.sum()):
                continue
            mean = own @ slopes.mean / (count + PRIOR_ITEMS)
            apart = slopes.mean[own > 0] - mean
            spread = apart.T @ apart + triangles.unpacked(slopes.covariance @ own)
            even = np.eye(len(mean)) * (np.trace(spread) / len(mean) / count + 1e-9)
            covariance = (spread + PRIOR_ITEMS * even) / (count + PRIOR_ITEMS)
            self.priors[family] = (mean, np.linalg.inv(covariance))


def _of_all(some: Slopes, items: np.ndarray, count: int) -> Slopes:
    """Return the slopes of all `count` items, with none for those that are not among `items`."""
    every = Slopes(
        np.zeros((count, some.mean.shape[1])),
        np.zeros((len(some.covariance), count)),
        np.ones(count),
    )
    every.mean[items], every.noise[items] = some.mean, some.noise
    every.covariance[:, items] = some.covariance
    return every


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
    asked: sparse.sparray, counts: np.ndarray, scores: np.ndarray, covariance: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean score of those who answered each item, and their sum of squares about it."""
    counts = np.maximum(counts, 1)[:, None]
    centre = asked @ scores / counts
    gram = _summed(asked, triangles.outer(scores) + covariance)
    gram -= triangles.outer(centre * np.sqrt(counts))
    return centre, gram


def _tiled(matrix: sparse.csr_array) -> sparse.coo_array:
    """Return items × people with the entries of a few people together, and those by item.

    A product with it, or with its transpose, then adds the same terms in the same order. It takes a
    third less time, since it finds those people's rows in the cache.
    """
    entries = matrix.tocoo()
    order = stable_order(entries.col // _PEOPLE_AT_ONCE)
    places = entries.row.take(order), entries.col.take(order)
    return sparse.coo_array((entries.data.take(order), places), matrix.shape)


def _summed(rows: sparse.sparray, stack: np.ndarray) -> np.ndarray:
    """Sum a stack's matrices as `rows` says."""
    return np.ascontiguousarray((rows @ stack.T).T)
