"""Which group a model misses most, and how sure that is.

The intervals of a model's gaps hold for all its groups at once, so they allow for picking the
lowest of many.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import itemgetter

from scoring.report.by_group import Row
from scoring.stats.verdicts import Verdict


class Ground(StrEnum):
    """A ground says what stands behind a group's gap from everyone."""

    CLEAR = "clear"  # Counted answers show it, and it is large enough to matter.
    MODELLED = "modelled"  # Only the modelled figures show it.
    SLIGHT = "slight"  # Counted answers show it, but it is small.
    FEW_ITEMS = "few_items"  # Its interval excludes zero, on too few items to be trusted.
    MARGIN = "margin"  # Its interval holds zero.


def ground(row: Row) -> Ground:
    """Return the ground of a gap, whether that is above or below everyone's score."""
    verdict = Verdict(row["verdict"])
    if row["gap_low"] <= 0 <= row["gap_high"]:
        return Ground.MARGIN
    if verdict is Verdict.UNCLEAR:
        return Ground.FEW_ITEMS
    if row["modelled"] and not row.get("confirmed"):
        return Ground.MODELLED
    return Ground.CLEAR if verdict.is_named else Ground.SLIGHT


@dataclass(frozen=True)
class Miss:
    """A miss is the group that the pages name for a model."""

    row: Row
    lowest: Row  # It differs from `row` if the lowest gap is not clear, and another is.
    also: list[Row]  # other groups that the model clearly misses
    is_surely_worst: bool  # Its interval lies below that of every other group.

    @property
    def ground(self) -> Ground:
        return ground(self.row)


def worst(rows: Sequence[Row]) -> Miss | None:
    """Return the widest clear miss, or else the lowest group. None is under everyone's score."""
    below = sorted((row for row in rows if row["gap"] < 0), key=itemgetter("gap"))
    if not below:
        return None
    row, *also = [each for each in below if ground(each) is Ground.CLEAR] or below[:1]
    # Only counted figures can show that the other groups are missed less.
    is_sure = ground(row) is Ground.CLEAR and all(
        row["gap_high"] < other["gap_low"] and not (row["modelled"] or other["modelled"])
        for other in rows
        if other is not row
    )
    return Miss(row, below[0], also, is_sure)
