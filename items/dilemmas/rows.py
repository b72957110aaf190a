"""Describe a dilemma as coverage, drafting and the audit read it, from the bank or a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tabular.label_match import fold


@dataclass(frozen=True)
class Dilemma:
    code: str
    text: str
    options: Sequence[str]
    details: Mapping[str, str]
    status: str = ""
    pk: int = 0

    @property
    def pole(self) -> int | None:
        """Return the number of the counted action, 1 or 2, if the dilemma says."""
        return int(self.details["pole"]) if "pole" in self.details else None

    @property
    def has_one_action(self) -> bool:
        """Tell whether both actions read the same."""
        return len(set(map(fold, self.options))) == 1

    @property
    def by_pole(self) -> tuple[str, str]:
        """Return the uncounted action and the counted one, of a dilemma that has a pole."""
        first, second = self.options
        return (first, second) if self.pole == 2 else (second, first)
