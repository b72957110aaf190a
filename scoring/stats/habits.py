"""A model's habits: what it gave for several items alike, which is then a constant too."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

# What one constant earns, by the item's row.
Earnings = Mapping[int, float]


def repeated(earned: Iterable[tuple[Hashable, int, float]]) -> list[Earnings]:
    """Gather (constant, row, earnings) by constant, keeping those that earn on several items."""
    found: dict[Hashable, dict[int, float]] = defaultdict(dict)
    for constant, row, mark in earned:
        if mark:
            found[constant][row] = found[constant].get(row, 0) + mark
    return [each for each in found.values() if len(each) > 1]


def whole_distribution(
    orders: Sequence[Sequence[int]],
    by_slot: Sequence[Sequence[float] | None],
    labels: Sequence[str],
) -> tuple[np.ndarray | None, tuple[Hashable, ...]]:
    """Return a model's mean share of each of an item's options, and its habits there.

    The habits describe the replies without naming the item: by slot, and by label.

    Args:
        orders: For each reply, the options' numbers in the order shown.
        by_slot: Each reply's shares in that order, or None where it could not be read. With no
            readable reply, the mean is None.
        labels: The options' folded labels, in the item's own order.
    """
    by_option = [
        [share for _, share in sorted(zip(order, own, strict=True))]
        for order, own in zip(orders, by_slot, strict=True)
        if own
    ]
    mean = np.mean(by_option, axis=0) if by_option else None
    labelled = () if mean is None else zip(labels, mean.round(9), strict=True)
    return mean, (
        tuple(tuple(own) for own in by_slot if own),
        tuple(sorted({(label, float(share)) for label, share in labelled if share})),
    )
