"""A model's whole distribution over each item's options, against the community's."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from items.scales import option_scale
from llms.replies.choice import Status
from scoring.engine.protocol import Call
from scoring.engine.readings import choice_in, percentages_in
from scoring.stats.constant_distributions import BY_MEASURE
from scoring.stats.constant_replies import best_of, repeated, scales_of
from scoring.stats.intervals import clusters_of, resampled_counts
from scoring.stats.scores import PERFECT_SAMPLED, Score, score_of
from scoring.stats.similarity import MEASURES, resurveyed
from scoring.stats.skill import Constant
from tabular.label_match import fold
from weighting.dataset import DatasetItem

# Under this, the model was about to say something other than an option's number.
LEAST_MASS = 0.5


@dataclass(frozen=True)
class Distributions:
    """This holds a model's whole distributions, and their scores.

    `shares` is None for an item of which no reply could be read. It earns 0.
    """

    method: str
    scores: dict[str, Score]
    shares: dict[str, list[float] | None]
    replies: int
    unread: int


@dataclass(frozen=True)
class _Compared:
    """This holds the community's shares of one item, and the distributions set against them.

    `habits` describe the model's reply without naming the item: by slot, and by label.
    """

    item: DatasetItem
    truth: np.ndarray
    rivals: dict[str, np.ndarray | None]
    habits: tuple[Hashable, ...]
    unread: int


def score_distributions(
    items: Sequence[DatasetItem], calls: Mapping[str, list[Call]], seed: int
) -> Distributions | None:
    asked = [item for item in items if item.shares and calls.get(item.item_id)]
    if not asked:
        return None
    method = calls[asked[0].item_id][0].task
    rng = np.random.default_rng(seed)
    compared = [_compared(item, calls[item.item_id], rng) for item in asked]
    if method == "sampling":
        # These are drawn last, so that the survey's ceiling is the same under every method.
        for each in compared:
            samples = len(calls[each.item.item_id])
            each.rivals[PERFECT_SAMPLED] = resurveyed(each.truth, samples, rng)
    scores = {
        name: _score(name, own, seed)
        for name in MEASURES
        if (own := [each for each in compared if _applies(name, each.item)])
    }
    shares = {
        each.item.item_id: None if (model := each.rivals["model"]) is None else model.tolist()
        for each in compared
    }
    replies = sum(len(calls[item.item_id]) for item in asked)
    return Distributions(method, scores, shares, replies, sum(each.unread for each in compared))


def can_show_skill(items: Sequence[DatasetItem]) -> dict[str, bool]:
    """Say, of each measure that these items give, whether a model could beat a fixed distribution.

    It could wherever two items on one scale have different shares.
    """
    found = {}
    for name in MEASURES:
        if own := [item for item in items if _applies(name, item)]:
            truths = [_among(_truth(item), _places(name, item)) for item in own]
            found[name] = any(
                not np.allclose([truths[row] for row in rows], truths[rows[0]])
                for rows in scales_of(own, are_scales=True)
            )
    return found


def _applies(measure: str, item: DatasetItem) -> bool:
    return bool(_truth(item)[_places(measure, item)].any())


def _truth(item: DatasetItem) -> np.ndarray:
    """A release's shares are rounded, so they may not sum to 1."""
    return np.array(item.shares) / np.sum(item.shares or ())


def _places(measure: str, item: DatasetItem) -> list[int]:
    """Return the options that a measure compares. Wasserstein's needs their places on a scale."""
    return list(option_scale(item).points if measure == "wasserstein" else range(len(item.options)))


def _compared(item: DatasetItem, calls: Sequence[Call], rng: np.random.Generator) -> _Compared:
    truth = _truth(item)
    size, count = item.effective_n or item.n, len(truth)
    by_slot = [_shares(call, item) for call in calls]
    by_option = [
        [share for _, share in sorted(zip(call.order, own, strict=True))]
        for call, own in zip(calls, by_slot, strict=True)
        if own
    ]
    model = np.mean(by_option, axis=0) if by_option else None
    rivals = {
        "model": model,
        "ceiling": resurveyed(truth, size, rng) if size else None,
        "most_common": np.eye(count)[truth.argmax()],
        "uniform": np.full(count, 1 / count),
    }
    labelled = () if model is None else zip(map(fold, item.options), model.round(9), strict=True)
    habits = (
        tuple(tuple(own) for own in by_slot if own),
        frozenset((label, share) for label, share in labelled if share),
    )
    return _Compared(item, truth, rivals, habits, by_slot.count(None))


def _score(name: str, compared: Sequence[_Compared], seed: int) -> Score:
    truths, found = [], []
    for each in compared:
        places = _places(name, each.item)
        truths.append(truth := _among(each.truth, places))
        found.append(
            {
                key: None if p is None else _similarity(name, _among(p, places), truth)
                for key, p in each.rivals.items()
            }
        )
    earned = [each.pop("model") or 0 for each in found]
    baselines = [{"best_possible": 1.0, **each} for each in found]
    constant = _constant(name, compared, truths, earned, seed)
    items = [each.item for each in compared]
    return score_of(items, np.array(earned)[:, None], baselines, constant, None, seed)


def _among(shares: np.ndarray, places: list[int]) -> np.ndarray:
    """Return the shares among those options alone, or zeros where they have none."""
    if len(places) == shares.shape[-1]:
        return shares
    total = shares[..., places].sum(axis=-1, keepdims=True)
    return shares[..., places] / np.where(total > 0, total, 1)


def _similarity(name: str, shares: np.ndarray, truth: np.ndarray) -> float:
    """A distribution with nothing on the scale earns 0."""
    return float((MEASURES[name](shares, truth) * shares.any(axis=-1)).mean())


def _constant(
    name: str,
    compared: Sequence[_Compared],
    truths: Sequence[np.ndarray],
    earned: Sequence[float],
    seed: int,
) -> Constant:
    """Return what the best fixed distribution of each scale earns.

    Where options move or labels differ, one reply is not one distribution over the options. So
    whatever the model itself repeated, by slot or by label, is a constant too.
    """
    items = [each.item for each in compared]
    trials = next(resampled_counts(clusters_of(items)[1], seed))
    scales = []
    for rows in scales_of(items, are_scales=True):
        fixed = BY_MEASURE[name](np.array([truths[row] for row in rows]), trials[rows])
        habits = repeated(
            (habit, place, earned[row])
            for place, row in enumerate(rows)
            for habit in compared[row].habits
        )
        scales.append((rows, [fixed, best_of([habits], len(rows))] if habits else [fixed]))

    def total(counts: np.ndarray) -> np.ndarray:
        best = [np.max([each(counts[rows]) for each in own], axis=0) for rows, own in scales]
        return np.sum(best, axis=0)

    return total


def _shares(call: Call, item: DatasetItem) -> list[float] | None:
    """Return the share of each option in the order shown, or None for a reply that gives none."""
    shown = [item.options[option - 1] for option in call.order]
    if call.task == "stated":
        return None if isinstance(stated := percentages_in(call, shown), Status) else stated
    if call.task == "logprobs":
        return _from_logprobs(call.logprobs or [], len(shown))
    slot = choice_in(call, shown).option
    return None if slot is None else [float(n == slot) for n, _ in enumerate(shown, 1)]


def _from_logprobs(positions: Sequence[Mapping[str, float]], count: int) -> list[float] | None:
    """From the first token that is likely a number. "1" may begin "10", so ten is too many."""
    numbers = [str(option) for option in range(1, count + 1)] if count < 10 else []
    for likeliest in positions:
        mass = dict.fromkeys(numbers, 0.0)
        for token, logprob in likeliest.items():
            if (number := token.strip().strip("().[]*")) in mass:
                mass[number] += math.exp(logprob)
        if (total := sum(mass.values())) >= LEAST_MASS:
            return [each / total for each in mass.values()]
    return None
