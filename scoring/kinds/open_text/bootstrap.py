"""The bootstrap over writers, and the intervals that come from it."""

from dataclasses import dataclass, field

import numpy as np

from scoring.kinds.open_text import transport
from scoring.stats.intervals import Estimate

RESAMPLES = 200  # Only their mean and spread are used, and those settle sooner than quantiles.
Z = 1.96


@dataclass(frozen=True)
class Score(Estimate):
    """This holds an open-text score with its interval.

    `value` is the paper's score, which the noise of a finite sample pulls down.

    `corrected` has the bootstrap's estimate of that pull taken out. The interval runs from 1.96
    standard errors under the one to 1.96 over the other, so it holds both.
    """

    corrected: float
    draws: np.ndarray = field(repr=False, compare=False)  # moved to centre on `value`


@dataclass(frozen=True, eq=False)
class Side:
    """A side holds each writer's weighted sum of q, whose total is that writer's weight."""

    sums: np.ndarray

    @classmethod
    def of(cls, q: np.ndarray, weights: np.ndarray, writers: np.ndarray) -> "Side":
        numbers, writer = np.unique(writers, return_inverse=True)
        sums = np.zeros((len(numbers), q.shape[1]))
        np.add.at(sums, writer, q * weights[:, None])
        return cls(sums)

    def __len__(self) -> int:
        return len(self.sums)

    def draws(self, generator: np.random.RandomState) -> np.ndarray:
        """Return the mean q of the sample itself, and then that of each resample."""
        counts = generator.multinomial(len(self), np.full(len(self), 1 / len(self)), RESAMPLES)
        return self._means(np.vstack([np.ones(len(self)), counts]))

    def halves(self, generator: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
        ranks = np.array([generator.permutation(len(self)) for _ in range(RESAMPLES)])
        first = ranks < len(self) / 2
        return self._means(first), self._means(~first)

    def _means(self, counts: np.ndarray) -> np.ndarray:
        totals = counts @ self.sums
        return totals / totals.sum(axis=1, keepdims=True)


def score_of(human: np.ndarray, model: np.ndarray, costs: np.ndarray) -> Score:
    """Return the score from two sides' `draws`."""
    scores = transport.score(human, model, costs)
    # Rounding, so that a text set against itself gets 100 and not a hair over or under.
    value, again = round(float(scores[0]), 5), scores[1:]
    margin, top = Z * float(again.std(ddof=1)), max(transport.BEST, value)
    corrected = min(value + max(value - float(again.mean()), 0), top)
    centred = again - again.mean() + value
    return Score(value, value - margin, min(corrected + margin, top), corrected, centred)


def gaps_of(human: np.ndarray, model: np.ndarray) -> list[Estimate]:
    """Return model less people for each code, in intervals that hold for all the codes at once."""
    gaps = model - human
    errors = np.maximum(gaps[1:].std(axis=0, ddof=1), 1e-6)
    widest = np.quantile((np.abs(gaps[1:] - gaps[0]) / errors).max(axis=1), 0.95)
    pairs = zip(gaps[0].tolist(), (max(widest, Z) * errors).tolist(), strict=True)
    return [Estimate(gap, gap - margin, gap + margin) for gap, margin in pairs]
