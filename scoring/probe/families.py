"""Group dilemmas into families, each of which counts as one piece of evidence."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from scoring.probe.inputs import Dilemma
from scoring.probe.results import NotPossible

LEAST_FAMILIES = 8


class Families:
    """Hold the family of each row, with families numbered in the order of their names."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.first_rows, self.of_row, sizes = np.unique(
            np.array(names, dtype=str), return_index=True, return_inverse=True, return_counts=True
        )
        rows = np.arange(len(names))
        self._means = csr_array(
            (1 / sizes[self.of_row], (self.of_row, rows)), shape=(len(sizes), len(rows))
        )

    @classmethod
    def among(cls, dilemmas: Sequence[Dilemma], rows: np.ndarray) -> "Families":
        return cls([dilemmas[row].family for row in rows])

    def __len__(self) -> int:
        return len(self.names)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Return each family's mean of a vector's or a matrix's rows."""
        return self._means @ values

    def too_few(self, which: str) -> NotPossible | None:
        """Refuse an analysis of too few families. `which` says what they must be or have."""
        if len(self) >= LEAST_FAMILIES:
            return None
        return NotPossible(
            f"This needs at least {LEAST_FAMILIES} different dilemmas {which}, "
            f"and has {len(self) or 'none'}."
        )


def rows_by(dilemmas: Sequence[Dilemma], rows: np.ndarray, label: str) -> dict[str, np.ndarray]:
    """Divide `rows` by one of the dilemmas' labels, in the order in which its values appear."""
    groups: dict[str, list[int]] = {}
    for row in rows:
        groups.setdefault(getattr(dilemmas[row], label), []).append(row)
    return {level: np.array(own) for level, own in groups.items()}


def rows_by_axis(dilemmas: Sequence[Dilemma]) -> dict[str, np.ndarray]:
    return rows_by(dilemmas, np.arange(len(dilemmas)), "axis")


def item_count(dilemmas: Sequence[Dilemma], rows: np.ndarray) -> int:
    """Count the dilemmas in `rows`, without their translations."""
    return len({dilemmas[row].item_id for row in rows})
