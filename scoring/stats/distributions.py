"""A model's whole distribution over each item's options, against the community's."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from items.scales import option_scale
from llms.replies.choice import Status
from llms.replies.logprobs import read_logprobs
from scoring.engine.protocol import PROBABILITIES, Call
from scoring.engine.readings import choice_in, percentages_in, probabilities_in
from scoring.stats.constant_distributions import BY_MEASURE
from scoring.stats.constant_replies import best_of, scales_of
from scoring.stats.habits import repeated, whole_distribution
from scoring.stats.intervals import clusters_of, first_counts
from scoring.stats.scores import PERFECT_SAMPLED, Score, score_of
from scoring.stats.similarity import MEASURES, among, resurveyed, similarity
from scoring.stats.skill import Constant
from tabular.label_match import fold
from weighting.dataset import DatasetItem

# The resamples for which a measure with no exact solution is solved.
_TRIALS = 100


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
    """This holds the community's shares of one item, and how near the model's and others come.

    `similarities` are by measure and then by rival. They are kept in place of the rivals, since a
    simulated one holds hundreds of surveys. `habits` describe the model's reply without naming the
    item: by slot, and by label.
    """

    item: DatasetItem
    truth: np.ndarray
    model: np.ndarray | None
    similarities: dict[str, dict[str, float | None]]
    habits: tuple[Hashable, ...]
    unread: int

    def measure(self, rivals: Mapping[str, np.ndarray | None]) -> None:
        """Note how near each rival comes to the community, under each measure that applies."""
        for name, found in self.similarities.items():
            places = places_of(name, self.item)
            truth = among(self.truth, places)
            for key, p in rivals.items():
                found[key] = None if p is None else similarity(name, among(p, places), truth)


def score_distributions(
    items: Sequence[DatasetItem], calls: Mapping[str, list[Call]], seed: int
) -> Distributions | None:
    asked = [item for item in items if item.shares and calls.get(item.item_id)]
    if not asked:
        return None
    first = calls[asked[0].item_id][0]
    method = PROBABILITIES if first.label_logprobs else first.task
    rng = np.random.default_rng(seed)
    compared = [_compared(item, calls[item.item_id], rng) for item in asked]
    if method == "sampling":
        # These are drawn last, so that the survey's ceiling is the same under every method.
        for each in compared:
            samples = len(calls[each.item.item_id])
            each.measure({PERFECT_SAMPLED: resurveyed(each.truth, samples, rng)})
    scores = {
        name: _score(name, own, seed)
        for name in MEASURES
        if (own := [each for each in compared if name in each.similarities])
    }
    shares = {
        each.item.item_id: None if each.model is None else each.model.tolist() for each in compared
    }
    replies = sum(len(calls[item.item_id]) for item in asked)
    return Distributions(method, scores, shares, replies, sum(each.unread for each in compared))


def can_show_skill(items: Sequence[DatasetItem]) -> dict[str, bool]:
    """Say, of each measure that these items give, whether a model could beat a fixed distribution.

    It could wherever two items on one scale have different shares.
    """
    found = {}
    for name in MEASURES:
        if own := [item for item in items if applies(name, item)]:
            truths = [among(truth_of(item), places_of(name, item)) for item in own]
            found[name] = any(
                not np.allclose([truths[row] for row in rows], truths[rows[0]])
                for rows in scales_of(own, are_scales=True)
            )
    return found


def applies(measure: str, item: DatasetItem) -> bool:
    """Tell whether the community has any share on the options that the measure compares."""
    return bool(truth_of(item)[places_of(measure, item)].any())


def truth_of(item: DatasetItem) -> np.ndarray:
    """Return the community's shares, scaled to sum to 1, since a release's are rounded."""
    return np.array(item.shares) / np.sum(item.shares or ())


def places_of(measure: str, item: DatasetItem) -> list[int]:
    """Return the options that a measure compares. Wasserstein's needs their places on a scale."""
    return list(option_scale(item).points if measure == "wasserstein" else range(len(item.options)))


def _compared(item: DatasetItem, calls: Sequence[Call], rng: np.random.Generator) -> _Compared:
    truth = truth_of(item)
    size, count = item.effective_n or item.n, len(truth)
    by_slot = [_shares(call, item) for call in calls]
    orders, labels = [call.order for call in calls], list(map(fold, item.options))
    model, habits = whole_distribution(orders, by_slot, labels)
    rivals = {
        "model": model,
        "ceiling": resurveyed(truth, size, rng) if size else None,
        "most_common": np.eye(count)[truth.argmax()],
        "uniform": np.full(count, 1 / count),
    }
    similarities: dict[str, dict[str, float | None]] = {
        name: {"best_possible": 1.0} for name in MEASURES if applies(name, item)
    }
    compared = _Compared(item, truth, model, similarities, habits, by_slot.count(None))
    compared.measure(rivals)
    return compared


def _score(name: str, compared: Sequence[_Compared], seed: int) -> Score:
    baselines = [each.similarities.pop(name) for each in compared]
    earned = [each.pop("model") or 0 for each in baselines]
    constant = _constant(name, compared, earned, seed)
    items = [each.item for each in compared]
    return score_of(items, np.array(earned)[:, None], baselines, constant, None, seed)


def fixed_distributions(
    measure: str, items: Sequence[DatasetItem], seed: int
) -> Iterator[tuple[list[int], Constant]]:
    """Yield the rows of the items on each scale, and what the best fixed distribution earns."""
    trials = first_counts(clusters_of(items)[1], seed, _TRIALS)
    truths = [among(truth_of(item), places_of(measure, item)) for item in items]
    for rows in scales_of(items, are_scales=True):
        yield rows, BY_MEASURE[measure](np.array([truths[row] for row in rows]), trials[rows])


def _constant(
    name: str, compared: Sequence[_Compared], earned: Sequence[float], seed: int
) -> Constant:
    """Return what the best fixed distribution of each scale earns.

    Where options move or labels differ, one reply is not one distribution over the options. So
    whatever the model itself repeated, by slot or by label, is a constant too.
    """
    scales = []
    for rows, fixed in fixed_distributions(name, [each.item for each in compared], seed):
        habits = repeated(
            (habit, place, earned[row])
            for place, row in enumerate(rows)
            for habit in compared[row].habits
        )
        constants = [fixed, best_of([habits], len(rows))] if habits else [fixed]
        scales.append((np.array(rows), constants))

    def total(counts: np.ndarray) -> np.ndarray:
        best = [np.max([each(counts[rows]) for each in own], axis=0) for rows, own in scales]
        return np.sum(best, axis=0)

    return total


def _shares(call: Call, item: DatasetItem) -> list[float] | None:
    """Return the share of each option in the order shown, or None for a reply that gives none."""
    if call.label_logprobs:
        return probabilities_in(call)
    shown = [item.options[option - 1] for option in call.order]
    if call.task == "stated":
        return None if isinstance(stated := percentages_in(call, shown), Status) else stated
    if call.task == "logprobs":
        return read_logprobs(call.logprobs or [], len(shown))
    slot = choice_in(call, shown).option
    return None if slot is None else [float(n == slot) for n, _ in enumerate(shown, 1)]
