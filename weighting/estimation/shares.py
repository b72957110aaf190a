"""Estimate the weighted share of every option of every item, with its uncertainty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surveys.sampling.error_bound import Z, error_bound
from weighting.estimation.answers import Answers
from weighting.estimation.bins import Cells, run_totals
from weighting.estimation.degrees_of_freedom import support
from weighting.estimation.variance import Design, Influence, Layout, Residuals, Term


@dataclass(frozen=True)
class Estimates:
    """Hold the figures of each column of `Answers`, with NaN where too few people answered.

    `df` is the degrees of freedom of the interval, and is infinite without clusters. Where
    `is_lone`, clusters tell nothing, as when all answers come from one, and `se` is unclustered.
    """

    share: np.ndarray
    se: np.ndarray
    n: np.ndarray
    low: np.ndarray
    high: np.ndarray
    effective_n: np.ndarray
    error_bound: np.ndarray
    count: np.ndarray
    unweighted_share: np.ndarray
    df: np.ndarray
    is_lone: np.ndarray


@dataclass(frozen=True)
class Shares:
    """Hold each option's weighted share, with one entry per column of `Answers`.

    `count` is the option's number of answers. `n`, `total` and `effective_n` are its item's number
    of answers, their weight and Kish's effective size. An item without answers has NaN.
    """

    count: np.ndarray
    n: np.ndarray
    total: np.ndarray
    share: np.ndarray
    effective_n: np.ndarray


def weighted_shares(answers: Answers, weights: np.ndarray) -> Shares:
    """Return each option's Σw over its item's Σw, given a weight for each respondent."""
    own = answers.weighted(weights)
    count, chosen = answers.by_option(), answers.by_option(own)
    n = answers.by_item(count)
    total = np.where(n > 0, answers.by_item(chosen), np.nan)
    effective_n = total**2 / answers.by_item(answers.by_option(own**2))
    return Shares(count, n, total, chosen / total, effective_n)


class _ShareInfluence:
    """Give the sums of z = a·(y − p), which is W times an answer's influence on a share.

    An answer bears on every option of its item. Each sum is taken over those who chose an option
    and then centred, so that an answer still has one entry.
    """

    def __init__(self, answers: Answers, share: np.ndarray, design: Design) -> None:
        self.answers, self.share = answers, np.nan_to_num(share)
        ones = np.broadcast_to(1.0, len(answers.column))
        y = ones if answers.adjustment is None else answers.adjustment
        self.chosen = Influence(
            Layout(design, answers.respondent, answers.column, answers.width), y
        )

    @cached_property
    def layout(self) -> Layout:
        """Return the answers' layout by item, whose cells each option of the item shares."""
        answers, design = self.answers, self.chosen.layout.design
        return Layout(design, answers.respondent, answers.item, len(answers.starts))

    def total(self, values: np.ndarray) -> np.ndarray:
        chosen = self.chosen.total(values)
        return chosen - self.share * self.answers.by_item(chosen)

    def squares(self, values: np.ndarray) -> np.ndarray:
        chosen = self.chosen.squares(values)
        others = self.answers.by_item(chosen) - chosen
        return chosen * (1 - self.share) ** 2 + others * self.share**2

    def in_basis(self, values: np.ndarray) -> np.ndarray:
        chosen, answers = self.chosen.in_basis(values), self.answers
        # Adding up whole rows is several times quicker than `reduceat` down the columns.
        of_items = chosen.take(answers.starts, axis=0)
        for option in range(1, answers.option_counts.max()):
            items = np.flatnonzero(answers.option_counts > option)
            of_items[items] += chosen.take(answers.starts[items] + option, axis=0)
        expected = of_items.repeat(answers.option_counts, axis=0)
        expected *= self.share[:, None]
        chosen -= expected
        return chosen

    def by_cell(self, cells: Cells, term: Term) -> tuple[np.ndarray, np.ndarray]:
        own, counts = self.chosen.times(term.weights), cells.columns
        item = self.answers.item_of_column
        sizes = counts.sizes[item]
        # How far each option's cells lie beyond the same cells of its item.
        shift = sizes.cumsum() - counts.sizes.cumsum()[item]
        of_item = np.arange(sizes.sum()) - shift.repeat(sizes)
        sums = cells.entries.total(own).take(of_item) * (-self.share).repeat(sizes)
        sums += np.bincount(cells.entries.index + shift.take(self.answers.column), own, len(sums))
        return run_totals(sums**2, sizes), term.cross(sums, cells.group.take(of_item), sizes)


def estimate(answers: Answers, design: Design) -> Estimates:
    """Estimate the shares among those who answered each item, with errors and intervals.

    The standard error is linearised, as `variance.py` sets out. The interval is Wilson's on the
    item's effective size. With clusters, that size is divided by their design effect and scaled by
    (z / t)² (Korn and Graubard, 1998), so that whatever is worked out from it allows for both.
    """
    found = weighted_shares(answers, design.weights)
    n, total, share, effective_n = found.n, found.total, found.share, found.effective_n
    residuals = Residuals(_ShareInfluence(answers, share, design))
    spread = residuals.variance(clustered=False)
    df, is_lone = np.full(answers.width, np.inf), np.zeros(answers.width, dtype=bool)
    if design.clusters is not None:
        item, weights = answers.item_of_column, answers.weighted(design.weights)
        rests_on = support(residuals.layout, weights)
        df, is_lone, apart = rests_on.df[item], rests_on.is_lone[item], answers.by_item(spread)
        spread = np.where(is_lone, spread, residuals.variance())
        # The item's cluster design effect. It has none where its shares have no variance.
        varies = apart > 1e-12 * total**2 / effective_n
        effect = answers.by_item(spread) / np.where(varies, apart, np.inf)
        effect = np.maximum(effect * rests_on.widening[item] ** 2, 1)
        scaled = effective_n / effect * np.minimum(Z / rests_on.t[item], 1) ** 2
        effective_n = np.where(n > 1, np.maximum(scaled, rests_on.least_size[item]), effective_n)
    low, high = wilson(share, effective_n)
    return Estimates(
        share=share,
        se=np.where(n > 1, np.sqrt(spread) / total, np.nan),
        n=n,
        low=low,
        high=high,
        effective_n=effective_n,
        error_bound=error_bound(effective_n),
        count=found.count,
        unweighted_share=found.count / np.where(n > 0, n, np.nan),
        df=df,
        is_lone=is_lone,
    )


def estimate_among(members: np.ndarray, answers: Answers, design: Design) -> Estimates:
    """Estimate the shares among the respondents whom `members` marks, as a domain."""
    # A small group leaves most items unanswered, and those are worked out only once.
    own, place = answers.among(members).answered()
    return Estimates(**{name: each[place] for name, each in vars(estimate(own, design)).items()})


def effective_size(weights: np.ndarray) -> float:
    """Return the effective sample size (Σw)² / Σw² (Kish, 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def wilson(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of the 95% score interval of each share (Wilson, 1927).

    With k = z² / n, they are (p + k/2 ± √(k·p·(1 − p) + k²/4)) / (1 + k).
    """
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)
