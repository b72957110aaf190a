"""Work out the effective size behind a cell's totals, from the sizes that a release gives.

A cell's `effective_n` allows for weights, for few degrees of freedom, and for the effect of
clusters averaged over the item's options. That is too kind to a total. An event's mood moves
neighbouring options together, so nearly all of its effect falls on the share who agree.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from statistics import geometric_mean
from typing import Any

from governance.findings.totals import Cell, Record

# A standard error that is published as 0 may be this large.
ROUNDS_TO_ZERO = 0.005


class EffectiveSizes:
    """Give the effective size of any measured cell of a public sample.

    One item's cluster effect is estimated from few events, and the items that seem the most precise
    are the ones that would be picked. So no cell counts for more than is usual, over all items, for
    its group and its number of answers.
    """

    def __init__(self, records: Sequence[Record], card: Mapping[str, Any]) -> None:
        people = card.get("people") or {}
        # Published cards never change, and these are the words that every one of them has.
        self._has_clusters = dict(people.get("weighting") or ()).get("Clusters") != "None"
        self._of_weights = people.get("design_effect") or 1
        cells = [cell for record in records for cell in _cells(record)]
        self._usual_sizes = _usual(cells, lambda cell: cell["effective_n"])
        measured = [record for record in records if record.get("ground_truth") != "modelled"]
        self._usual_effects = _usual(measured, self._effect_in_errors)

    def of(self, record: Record, cell: Cell) -> float:
        """Return the size at which a simple random sample would tell as much of any total.

        The cluster effect E is the mean of K − 1 effects, for K options. If none is under 1, none
        is over 1 + (K − 1)·(E − 1), which is the one that is used.
        """
        size = float(cell["effective_n"])
        if not self._has_clusters:
            return size
        size = min(size, self._usual_sizes.get(_key(cell), size))
        effect = cell["n"] / size / self._of_weights
        # That also holds the allowance for few clusters, which everyone's standard errors lack.
        if usual := self._usual_effects.get(_key(record)):
            effect = min(effect, max(usual, self._effect_in_errors(record)))
        effect = max(effect, 1)
        return float(size * effect / (1 + (len(cell["shares"]) - 1) * (effect - 1)))

    def _effect_in_errors(self, record: Record) -> float:
        """Return the variance of everyone's shares over what their weights alone would give."""
        spread = sum(share * (1 - share) for share in record["shares"])
        of_weights = spread * self._of_weights / record["n"]
        variance = sum(max(error, ROUNDS_TO_ZERO) ** 2 for error in record["se"])
        return float(variance / of_weights) if spread else 1


def _cells(record: Record) -> Iterator[Cell]:
    yield from (record, *record["subgroups"], *(record.get("waves") or ()))


def _key(cell: Cell) -> Hashable:
    return cell.get("variable"), cell.get("level"), cell.get("order"), cell["n"]


def _usual(cells: Iterable[Cell], value: Callable[[Cell], float]) -> dict[Hashable, float]:
    found = defaultdict(list)
    for cell in cells:
        found[_key(cell)].append(value(cell))
    return {name: geometric_mean(values) for name, values in found.items()}
