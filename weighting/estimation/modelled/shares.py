"""Work out a group's shares from the fitted model, with 95% intervals for the population.

A group's figure is the item's regression at the weighted mean scores of all its members, whether or
not they saw the item. Variances are kept in units of a code's variance, so that their inverse is an
effective size, and the interval is Wilson's on that size.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from surveys.sampling.error_bound import Z
from tabular.smallest_cell import SMALLEST_CELL
from weighting.estimation.answers import Answers
from weighting.estimation.modelled import triangles
from weighting.estimation.modelled.contrasts import Contrasts
from weighting.estimation.modelled.factors import Factors, Slopes
from weighting.estimation.modelled.mean_scores import MeanScores, clusters_support
from weighting.estimation.modelled.usual_shares import pull_to_usual
from weighting.estimation.shares import wilson
from weighting.estimation.variance import Design

# Far finer than any interval, and a third the size in a file.
DECIMALS = 5
_ANSWERS_AT_ONCE = 5_000


@dataclass(frozen=True)
class Figures:
    """One group's modelled figures for each column of `Answers`; NaN where nobody answered."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Estimator:
    """A fitted model, which gives the figures of any group of its respondents."""

    def __init__(
        self, answers: Answers, contrasts: Contrasts, factors: Factors, design: Design
    ) -> None:
        self.answers, self.contrasts, self.factors = answers, contrasts, factors
        self.design, self.item = design, answers.item
        self.n = self._by_item(self.item)
        self.residuals = np.array(
            [
                self._residuals(code, slopes)
                for code, slopes in zip(contrasts.codes, factors.slopes, strict=True)
            ]
        )
        self.centred = [self._at_centre(slopes) for slopes in factors.slopes]
        self.of_events = self._event_variances()
        self.base = contrasts.share + self._pull()

    def figures(self, members: np.ndarray, with_own: bool = True) -> Figures:
        """Return the shares and intervals of the people whom `members` marks.

        A mark may be a number, which multiplies their weight. `with_own` lets a group's own answers
        to an item move its figure, where it gave 30 or more.
        """
        group = MeanScores(self.factors, self.design, members)
        unasked = group.weights @ group.weights - 2 / len(group.weights)
        shifts, variances = self._shifts(group.weights, with_own)
        for slopes, own in zip(self.factors.slopes, variances, strict=True):
            # Wide enough for the population, and for the members themselves had all been asked.
            own += _form(group.unplaced, slopes.mean) + np.maximum(
                _form(group.sampled, slopes.mean), slopes.noise * unasked
            )
        share = self._in_shares(shifts)
        bounds = wilson(share, self._sizes(variances + self.of_events))
        return Figures(*(values.round(DECIMALS) for values in (share, *bounds)))

    def shares(self, members: np.ndarray) -> np.ndarray:
        """Return the shares of `figures`, without the work of their intervals."""
        weights = self.design.weights * members
        shifts, _ = self._shifts(weights / weights.sum(), with_own=True)
        return self._in_shares(shifts).round(DECIMALS)

    def _shifts(self, weights: np.ndarray, with_own: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return a group's mean codes and the fit's part of their variance, as contrasts × items.

        `weights` are every respondent's share of the group.
        """
        respondent, scores = self.answers.respondent, weights @ self.factors.scores
        own = np.flatnonzero((weights != 0).take(respondent))
        cell = _Cell(self.item.take(own), weights.take(respondent.take(own)), len(self.n))
        shifts, variances = [], []
        for slopes, residuals, (level, pull, floor) in zip(
            self.factors.slopes, self.residuals, self.centred, strict=True
        ):
            of_fit = floor + triangles.form(slopes.covariance, scores) - 2 * (pull @ scores)
            shift, peculiar = cell.departure(
                residuals.take(own), slopes.noise, of_fit, slopes.is_used, with_own
            )
            shifts.append(slopes.mean @ scores - level + shift)
            variances.append(of_fit + peculiar)
        return np.array(shifts), np.array(variances)

    def _at_centre(self, slopes: Slopes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return what all groups share: b·c, Vc, and the fit's variance at scores of zero.

        Here c is an item's centre, and V the covariance of its slopes b.
        """
        centre = self.factors.centre
        pull = triangles.times(slopes.covariance, centre)
        floor = slopes.noise / np.maximum(self.n, 1) + (pull * centre).sum(axis=1)
        return (slopes.mean * centre).sum(axis=1), pull, floor

    def _in_shares(self, shifts: np.ndarray) -> np.ndarray:
        """Turn each contrast's shift, by item, into shares by option."""
        share = np.maximum(self.base + self._moved(shifts), 0)
        is_answered = self.n[self.answers.item_of_column] > 0
        return share / np.where(is_answered, self.answers.by_item(share), np.nan)

    def _sizes(self, variances: np.ndarray) -> np.ndarray:
        """Turn each contrast's variance, by item, into effective sizes by option."""
        answers, item = self.answers, self.answers.item_of_column
        plain, codes = self.contrasts.share, self.contrasts.codes
        # The part of an option's variance that each contrast carries. The rest gets the largest.
        parts = plain * codes**2 / np.maximum(1 - plain, 1e-12)
        in_use = np.where(answers.per_item(codes**2) > 0, variances, variances[0])
        rest = np.maximum(1 - parts.sum(axis=0), 0) * in_use.max(axis=0)[item]
        return 1 / ((parts * variances.take(item, axis=1)).sum(axis=0) + rest)

    def _moved(self, shifts: np.ndarray) -> np.ndarray:
        """Return how each option's share moves when its item's mean codes move by `shifts`."""
        of_columns = shifts.take(self.answers.item_of_column, axis=1)
        return self.contrasts.share * (self.contrasts.codes * of_columns).sum(axis=0)

    def _pull(self) -> np.ndarray:
        """Return the pull toward usual shares, judged where all respondents stand on average."""
        slopes, centre = self.factors.slopes, self.factors.centre
        shifts = np.array([-(each.mean * centre).sum(axis=1) for each in slopes])
        shares = np.maximum(self.contrasts.share + self._moved(shifts), 0)
        sizes = np.where(self.contrasts.has_key, 0, self.n)
        totals = np.maximum(self.answers.by_item(shares), 1e-12)
        return pull_to_usual(self.answers, shares / totals, sizes)

    def _residuals(self, code: np.ndarray, slopes: Slopes) -> np.ndarray:
        at_centre = (slopes.mean * self.factors.centre).sum(axis=1)
        left = code[self.answers.column] + at_centre[self.item]
        for start in range(0, len(left), _ANSWERS_AT_ONCE):
            some = slice(start, start + _ANSWERS_AT_ONCE)
            scores = self.factors.scores.take(self.answers.respondent[some], axis=0)
            left[some] -= np.einsum("ak,ak->a", slopes.mean.take(self.item[some], axis=0), scores)
        return left

    def _event_variances(self) -> np.ndarray:
        """Return what clusters' own effects on single items add, as contrasts × items.

        Their variance is pooled over items, from pairs of answers within one cluster.
        """
        clusters = self.design.clusters
        if clusters is None:
            return np.zeros((len(self.residuals), len(self.n)))
        count = int(clusters.max()) + 1
        cells, cell = np.unique(
            self.item * count + clusters[self.answers.respondent], return_inverse=True
        )
        sizes, n = np.bincount(cell), np.maximum(self.n, 1)
        concentration = self._by_item(cells // count, sizes**2) / n**2
        # The item's own mean is in its residuals, which makes any two of them unlike.
        expected = self._by_item(cells // count, sizes * (sizes - 1)) * (1 - concentration)
        widening = (clusters_support(self.design, np.ones(len(clusters))).t[0] / Z) ** 2
        variances = []
        for residuals, slopes in zip(self.residuals, self.factors.slopes, strict=True):
            pairs = (np.bincount(cell, residuals) ** 2).sum() - residuals @ residuals
            pairs += (self._by_item(self.item, residuals**2) * (concentration - 1 / n)).sum()
            variance = max(pairs, 0) / max(expected[slopes.is_used].sum(), 1)
            variances.append(variance * concentration * widening)
        return np.array(variances)

    def _by_item(self, item: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(item, values, len(self.answers.starts))


class _Cell:
    """The answers that one group gave, with their `item` and their share of its weight."""

    def __init__(self, item: np.ndarray, weights: np.ndarray, items: int) -> None:
        self.item, self.items = item, items
        self.n = np.bincount(item, minlength=items)
        self.weights = weights / np.bincount(item, weights, items)[item]
        self.inverse_size = np.bincount(item, self.weights**2, items)

    def departure(
        self,
        residuals: np.ndarray,
        noise: np.ndarray,
        of_fit: np.ndarray,
        is_used: np.ndarray,
        with_own: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return how far the group departs from the model on each item, and the variance left.

        What is peculiar to a group on single items has a variance τ², which is pooled over items
        from pairs of its members' residuals. A cell of 30 answers gets its own mean residual,
        shrunk by τ² / (τ² + its variance). A smaller one gets none, so its figure holds nothing
        of its few answers but their part in the item's regression.
        """
        weighted = self.weights * residuals
        mean = np.bincount(self.item, weighted, self.items)
        own = np.bincount(self.item, weighted**2, self.items)
        pairs = np.where(is_used & (self.n > 1), 1 - self.inverse_size, 0)
        trust = pairs / np.maximum(self.inverse_size, 1e-12) ** 2
        if not trust.any():
            return np.zeros(self.items), np.ones(self.items)
        # The regression has taken up part of any departure: on average, its own variance.
        found = (mean**2 - own) / np.maximum(pairs, 1e-12) + of_fit
        trust /= trust.sum()
        doubt = 2 * trust**2 @ ((noise * self.inverse_size) ** 2 / np.maximum(pairs, 1e-12))
        variance = _likely_variance(trust @ found, np.sqrt(doubt))
        sampling = np.maximum(noise * self.inverse_size - of_fit, 1e-12)
        taken = np.where(with_own & (self.n >= SMALLEST_CELL), variance / (variance + sampling), 0)
        return taken * mean, (1 - taken) ** 2 * variance + taken**2 * sampling


def _likely_variance(found: float, se: float) -> float:
    """Return the posterior mean of τ² from a noisy estimate of it, under a flat prior on τ."""
    grid = np.linspace(0, np.sqrt(min(max(found, 0) + 5 * se, 1)), 400) ** 2
    return float(special.softmax(-(((grid - found) / se) ** 2) / 2) @ grid)


def _form(matrix: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return vᵀMv for each vector."""
    return np.einsum("ij,ij->i", vectors @ matrix, vectors)
