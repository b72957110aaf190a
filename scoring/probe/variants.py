"""Recognise the items that are variants of one dilemma, such as its tellings for several roles."""

from collections.abc import Hashable, Sequence

from scipy.cluster.hierarchy import DisjointSet

from items.dilemmas.audit import repeats
from items.dilemmas.rows import Dilemma
from scoring.kinds.open_text.words import words_of
from tabular.label_match import fold
from weighting.dataset import DatasetItem

# Unrelated dilemmas may well share shorter actions, such as "Yes" and "No".
_LEAST_WORDS = 3


def families_of(items: Sequence[DatasetItem]) -> dict[str, str]:
    """Return each item's family, which is named by the least ID in it.

    Items are of one family if they have the same situation or the same two actions, or if the
    audit takes one for a repeat of the other.
    """
    items = sorted(items, key=lambda item: item.item_id)
    joined = DisjointSet(item.item_id for item in items)
    first_with: dict[Hashable, str] = {}
    for item in items:
        joined.merge(item.item_id, first_with.setdefault(fold(item.text), item.item_id))
        actions = frozenset(tuple(words_of(option)) for option in item.options)
        if min(map(len, actions)) >= _LEAST_WORDS:
            joined.merge(item.item_id, first_with.setdefault(actions, item.item_id))
    for repeat in repeats([Dilemma(item.item_id, item.text, item.options, {}) for item in items]):
        joined.merge(repeat.later.code, repeat.earlier.code)
    return {item_id: min(family) for family in joined.subsets() for item_id in family}
