"""Find the most that a model could earn by one reply for each scale, without reading a question."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from items.scales import option_scale
from scoring.engine.protocol import Call
from scoring.stats.habits import Earnings, repeated
from scoring.stats.skill import Constant
from tabular.label_match import fold
from weighting.dataset import DatasetItem

# A few questions of knowledge may share their options by chance. More, as with True and False,
# make a scale.
_LEAST_SHARING_A_SCALE, _LEAST_SHARING_ANSWERS = 2, 5


class Showing(NamedTuple):
    """A showing is an order of options, with any reply to it and the option that was read there."""

    order: tuple[int, ...]
    reply: str | None = None
    option: int | None = None

    @classmethod
    def of(cls, call: Call, option: int | None) -> "Showing":
        return cls(call.order, call.second.reply if call.second else call.reply, option)


def scales_of(items: Sequence[DatasetItem], *, are_scales: bool) -> list[list[int]]:
    """Return the rows of the items on each scale.

    Agreement scales of one shape are one scale, however they are worded. Other items are on one
    scale if they share their labels. Those with labels of their own are pooled by their shape,
    since the best option of a single item is no constant.
    """
    labels = [tuple(map(fold, item.options)) for item in items]
    if not are_scales:
        labels = [tuple(sorted(own)) for own in labels]
    sharing = Counter(labels)
    least = _LEAST_SHARING_A_SCALE if are_scales else _LEAST_SHARING_ANSWERS
    rows = defaultdict(list)
    for row, (item, own) in enumerate(zip(items, labels, strict=True)):
        scale = option_scale(item) if are_scales else None
        is_agreement = scale is not None and scale.is_agreement and not scale.is_assumed
        is_pooled = is_agreement or sharing[own] < least
        rows[len(own), scale, None if is_pooled else own].append(row)
    return list(rows.values())


def best_reply(
    items: Sequence[DatasetItem],
    marks: Sequence[Sequence[float] | np.ndarray],
    prompts: Sequence[Sequence[Sequence[Showing]]],
    *,
    are_scales: bool,
) -> Constant:
    """Return what the best constant reply earns, when each scale and prompt may have its own.

    `marks[row]` is what each option earns, and `prompts[n][row]` holds that item's showings under
    one prompt. The constants are each slot, each label, and each reply that the model repeated.
    The last covers words that the reader takes for different labels on different items.
    """
    earns = [list(map(float, own)) for own in marks]
    labels = [tuple(map(fold, item.options)) for item in items]
    contests: list[list[Earnings]] = []
    for rows in scales_of(items, are_scales=are_scales):
        by_label = _by_label(rows, labels, earns)
        by_orders: dict[Hashable, list[Earnings]] = {}  # A scale has one order under all prompts.
        for showings in prompts:
            orders = tuple([tuple([each.order for each in showings[row]]) for row in rows])
            if (by_slot := by_orders.get(orders)) is None:
                by_slot = by_orders[orders] = _by_slot(rows, orders, earns)
            contests.append([*by_slot, *by_label, *_by_reply(rows, showings, earns)])
    return best_of(contests, len(items), 1 / len(prompts))


def best_of(contests: Iterable[Iterable[Earnings]], items: int, weight: float = 1) -> Constant:
    """Return the sum of the most that a constant earns in each contest, times `weight`."""
    # Scales keep their order, so most contests recur under every prompt and most labels are slots.
    numbers: dict[tuple[tuple[int, ...], tuple[float, ...]], int] = {}

    def number_of(constant: Earnings) -> int:
        return numbers.setdefault((tuple(constant), tuple(constant.values())), len(numbers))

    distinct = Counter(frozenset(map(number_of, contest)) for contest in contests)
    rows, earned = [own for own, _ in numbers], [own for _, own in numbers]
    entrants = np.fromiter(chain.from_iterable(distinct), int)
    matrix = sparse.csr_array(
        (
            np.fromiter(chain.from_iterable(earned), float),
            np.fromiter(chain.from_iterable(rows), int),
            np.cumsum([0, *map(len, rows)]),
        ),
        shape=(len(rows), items),
    )
    starts = np.cumsum([0, *map(len, distinct)])[:-1]
    times = weight * np.array(list(distinct.values()))
    return lambda counts: times @ np.maximum.reduceat((matrix @ counts)[entrants], starts)


def _by_slot(
    rows: list[int], orders: Sequence[Sequence[tuple[int, ...]]], earns: list[list[float]]
) -> list[Earnings]:
    """`orders` has, for each of `rows`, those in which that item was shown."""
    slots: list[dict[int, float]] = [{} for _ in earns[rows[0]]]
    for row, shown in zip(rows, orders, strict=True):
        marks, times = earns[row], len(shown)
        for order in shown:
            for slot, option in zip(slots, order, strict=True):
                if mark := marks[option - 1]:
                    slot[row] = slot.get(row, 0.0) + mark / times
    return list(slots)


def _by_label(
    rows: list[int], labels: list[tuple[str, ...]], earns: list[list[float]]
) -> list[Earnings]:
    return repeated(
        (label, row, mark)
        for row in rows
        for label, mark in dict(zip(labels[row], earns[row], strict=True)).items()
    )


def _by_reply(
    rows: list[int], showings: Sequence[Sequence[Showing]], earns: list[list[float]]
) -> list[Earnings]:
    return repeated(
        (showing.reply, row, earns[row][showing.option - 1] / len(showings[row]))
        for row in rows
        for showing in showings[row]
        if showing.option
    )
