"""Right and wrong answers, where not everyone was asked every item."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scores:
    """`person`, `item` and `right` have one entry per answer."""

    person: np.ndarray
    item: np.ndarray
    right: np.ndarray
    people: int
    items: int

    def by_person(self, values: np.ndarray | None = None) -> np.ndarray:
        """Sum a value per answer over each person, or count the answers."""
        return np.bincount(self.person, values, self.people)

    def by_item(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.item, values, self.items)

    @property
    def is_complete(self) -> bool:
        """Whether everyone who answered at all answered the same items."""
        everything = np.count_nonzero(self.by_person()) * np.count_nonzero(self.by_item())
        return bool(len(self.right) == everything)
