"""Estimate the mean of each item and of each topic, and the shares who agree and disagree."""

from dataclasses import dataclass, fields, replace

import numpy as np

from items.scales import AGREE, DISAGREE
from surveys.sampling.error_bound import Z
from weighting.calibration.indicators import numbered
from weighting.dataset import DatasetItem
from weighting.estimation.answers import Answers
from weighting.estimation.scores import Measure, Scale, Scores, scores_of
from weighting.estimation.shares import Estimates, estimate
from weighting.estimation.uncertainty import uncertainty
from weighting.estimation.values import Values
from weighting.estimation.variance import Design, Influence, Layout, variance


@dataclass(frozen=True)
class Figure:
    """Hold estimates with their standard errors and 95% intervals, or NaN where there is none."""

    value: np.ndarray
    se: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def where(self, chosen: np.ndarray, other: "Figure | None" = None) -> "Figure":
        """Keep the entries that `chosen` marks. The rest come from `other`, or are NaN."""
        names = (each.name for each in fields(self))
        return Figure(*(np.where(chosen, vars(self)[n], getattr(other, n, np.nan)) for n in names))


@dataclass(frozen=True)
class Means:
    """Hold the figures of each item or topic. `n` counts the answers in its mean."""

    mean: Figure
    agree: Figure
    disagree: Figure
    n: np.ndarray


@dataclass(frozen=True)
class Topic:
    """Name the items of one topic that share a scale and have answers, by their positions."""

    name: str
    scale: Scale
    items: list[int]


@dataclass(frozen=True)
class MeansFound:
    """Hold a run's means: those of its items, and those of its `topics`."""

    scores: Scores
    of_items: Means
    topics: list[Topic]
    of_topics: Means | None


def estimate_means(
    items: list[DatasetItem], answers: Answers, design: Design, shares: Estimates
) -> MeansFound:
    """Estimate the means of the items and of their topics, given the items' shares."""
    scores = scores_of(items)
    of_items = _item_means(answers, scores, design, shares)
    topics = _topics(items, scores, of_items)
    of_topics = _topic_means(topics, answers, scores, design) if topics else None
    return MeansFound(scores, of_items, topics, of_topics)


def _item_means(answers: Answers, scores: Scores, design: Design, shares: Estimates) -> Means:
    """Estimate each item's mean, and on a scale the share of each side.

    A mean is among those who chose an option on the scale. A side's share is among all who
    answered, so that it is the sum of its options' shares.
    """
    is_scale, count = scores.has(Measure.SCALE), len(answers.starts)
    values = Values.of(answers, np.where(scores.has_sides, scores.numbers, np.nan), design)
    found = values.averages()
    ends = (end.reduceat(scores.numbers, answers.starts) for end in (np.fmin, np.fmax))
    mean = _bounded(found.mean, values.influence_on(found), values.weight, *ends)

    # The mean of an item with a key or a pole is one option's share, which is known already.
    counted = np.zeros(count, np.intp)
    columns = np.flatnonzero((scores.numbers == 1) & ~scores.has_sides)
    counted[answers.item_of_column[columns]] = columns
    is_share = scores.has(Measure.CORRECT) | scores.has(Measure.POLE)

    side_columns = 3 * answers.item_of_column + scores.sides + 1
    by_side = replace(answers, column=side_columns[answers.column], option_counts=np.full(count, 3))
    sides, middles = estimate(by_side, design), 3 * np.arange(count) + 1
    return Means(
        mean=_share(shares, counted).where(is_share, mean),
        agree=_share(sides, middles + AGREE).where(is_scale),
        disagree=_share(sides, middles + DISAGREE).where(is_scale),
        n=np.where(is_share, shares.n[counted], found.n).astype(int),
    )


def _topics(items: list[DatasetItem], scores: Scores, means: Means) -> list[Topic]:
    """Group the items that have a mean by topic and scale, since two scales have no one mean."""
    topics: dict[tuple[str, Measure, str], Topic] = {}
    for place, (item, scale) in enumerate(zip(items, scores.scales, strict=True)):
        if item.topic and scale and means.n[place]:
            key = item.topic, scale.measure, scale.name.casefold()
            topics.setdefault(key, Topic(item.topic, scale, [])).items.append(place)
    return sorted(topics.values(), key=lambda topic: topic.name)


def _topic_means(topics: list[Topic], answers: Answers, scores: Scores, design: Design) -> Means:
    """Estimate the mean over each topic's items of their means, and of their sides' shares.

    Every item counts equally, however many people saw it. A person's influence is summed over the
    items that they answered, so that the covariance between items counts.
    """
    count, items = len(topics), len(answers.starts)
    topic_of, part = np.full(items, -1), np.zeros(items)
    for place, topic in enumerate(topics):
        topic_of[topic.items], part[topic.items] = place, 1 / len(topic.items)
    used = np.flatnonzero(topic_of >= 0)
    people = len(design.weights)
    answers = answers.among_options(topic_of[answers.item_of_column] >= 0)
    item = answers.item_of_column
    pair_key = (topic_of * people)[item].take(answers.column) + answers.respondent
    pairs, pair = numbered(pair_key, count * people)
    topic_of_pair, respondent = np.divmod(pairs, people)
    by_pair = Layout(design, respondent, topic_of_pair, count)
    chosen = answers.by_option(answers.weighted(design.weights))

    def by_person(of_options: np.ndarray) -> np.ndarray:
        """Sum a figure of each option over each person's answers in each topic."""
        each = of_options.take(answers.column)
        return np.bincount(pair, each if answers.adjustment is None else each * answers.adjustment)

    def figure(numbers: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> Figure:
        has_number, numbers = ~np.isnan(numbers), np.nan_to_num(numbers)
        total = answers.per_item(chosen * has_number)
        total[total == 0] = np.nan
        means = answers.per_item(chosen * numbers) / total
        scaled = np.where(has_number, (part / total)[item], 0)
        weight = by_person(scaled) * by_pair.weights
        z = by_person(scaled * np.nan_to_num(numbers - means[item]))
        layout, mean = by_pair, np.bincount(topic_of[used], (part * means)[used], count)
        if not (is_kept := weight > 0).all():
            layout = Layout(design, layout.respondent[is_kept], layout.column[is_kept], count)
            weight, z = weight[is_kept], z[is_kept]
        return _bounded(mean, Influence(layout, z), weight, lowest, highest)

    def share(side: int) -> Figure:
        return figure(scores.on_side(side), np.zeros(count), np.ones(count))

    ends = np.transpose([topic.scale.ends for topic in topics])
    counted = answers.per_item(answers.by_option() * ~np.isnan(scores.numbers))
    n = np.bincount(topic_of[used], counted[used], count)
    return Means(figure(scores.numbers, *ends), share(AGREE), share(DISAGREE), n.astype(int))


def _share(found: Estimates, columns: np.ndarray) -> Figure:
    return Figure(found.share[columns], found.se[columns], found.low[columns], found.high[columns])


def _bounded(
    mean: np.ndarray,
    influence: Influence,
    weights: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
) -> Figure:
    """Give means their standard errors, and intervals that stay within their scales.

    A few answers that agree have a standard error near zero. So each end of the interval leaves
    room for z² / (n + z²) of the population, as in Wilson's, to stand at that end of the scale.
    """
    columns = influence.layout.columns
    n, total, squares = columns.sizes, columns.total(weights), columns.total(weights**2)
    if influence.layout.design.clusters is None:
        se = np.where(n > 1, np.sqrt(variance(influence)), np.nan)
        reach = Z * se
    else:
        found = uncertainty(influence, weights)
        se, reach = found.se, found.half_width
    unseen = Z**2 / (total**2 / np.where(n > 0, squares, np.nan) + Z**2)
    low = mean - np.maximum(reach, unseen * (mean - lowest))
    high = mean + np.maximum(reach, unseen * (highest - mean))
    return Figure(mean, se, np.maximum(low, lowest), np.minimum(high, highest))
