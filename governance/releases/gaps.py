"""Set a card's sample beside the population on one base, and find where the two differ most.

It reads the card alone, so it shows nothing that the release's own files do not give.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# A smaller difference, in points, is not worth a sentence.
LEAST_GAP = 3
# These meet their targets exactly, so a weighted share tells what part of everyone the base is.
_EXACT_METHODS = ("Raking", "Post-stratification")
# Every share on a card may be off by this many points.
_ROUNDING = 0.5

Level = Mapping[str, Any]


@dataclass(frozen=True)
class Row:
    """Hold the percentages of one level, or of several that are shown only together."""

    levels: tuple[str, ...]
    population: int
    sample: int | None = None
    weighted: int | None = None

    @property
    def gap(self) -> int:
        """Return the points by which the sample has too many of these people."""
        return 0 if self.sample is None else self.sample - self.population


@dataclass(frozen=True)
class Table:
    """Hold one margin's rows. `others` are its levels that have no population figure.

    An older card gave the sample's shares of everyone. `is_restated` means that they were brought
    to the population's base, to within a point or two. Where that cannot be done, the rows have
    the population alone, and the shares of everyone stand among `others`.
    """

    variable: str
    source: str
    rows: list[Row]
    others: list[Level]
    is_restated: bool
    figures_from: int | None

    @property
    def is_complete(self) -> bool:
        """Tell whether every level has a share of the sample to itself."""
        return all(row.sample is not None and len(row.levels) == 1 for row in self.rows)


def tables(card: Mapping[str, Any]) -> list[Table]:
    """Return a table for each of a card's margins."""
    return [_table(card, margin) for margin in card["margins"]]


def worst(found: Sequence[Table]) -> tuple[Table, Row] | None:
    """Return the row with the widest gap, if any is worth a sentence. A shortfall wins a tie."""
    rows = [(table, row) for table in found for row in table.rows if abs(row.gap) >= LEAST_GAP]
    return max(rows, key=lambda each: (abs(each[1].gap), -each[1].gap), default=None)


def _table(card: Mapping[str, Any], margin: Mapping[str, Any]) -> Table:
    targeted = [level for level in margin["levels"] if level["population"] is not None]
    others = [level for level in margin["levels"] if level["population"] is None]
    shown = [level for level in targeted if "sample" in level]
    hidden = [level for level in targeted if "sample" not in level]
    is_older = not margin.get("has_one_base")
    bases = _bases(card, shown, is_whole=not hidden) if is_older else (100, 100)
    if bases and shown:
        rows = [_row(level, *bases) for level in shown]
        rest = _rest(rows, hidden)
        # On an older card, the blanks may be all that covered for a small level.
        if hidden and (not is_older or _is_surely_large(card, rest, bases[0], len(shown))):
            rows, hidden = [*rows, rest], []
    else:
        rows, hidden, others = [], targeted, [*shown, *others]
    rows += [Row((level["level"],), level["population"]) for level in hidden]
    places = {level["level"]: place for place, level in enumerate(targeted)}
    rows.sort(key=lambda row: (len(row.levels) > 1, places[row.levels[0]]))
    source = margin.get("figures_from") or card["people"].get("figures_from")
    is_restated = is_older and bool(bases and shown)
    return Table(margin["variable"], margin["source"], rows, others, is_restated, source)


def _bases(
    card: Mapping[str, Any], shown: Sequence[Level], is_whole: bool
) -> tuple[float, float] | None:
    """Return the percentage of everyone that has a population figure, unweighted and weighted."""
    population, sample, weighted = (
        sum(level[name] for level in shown) for name in ("population", "sample", "weighted")
    )
    if not (population and sample and weighted):
        return None
    if is_whole:
        return sample, weighted
    # Weighting keeps the share of those who have no population figure as it is in the sample.
    base = min(100 * weighted / population, 100)
    is_exact = dict(card["people"]["weighting"])["Method"] in _EXACT_METHODS
    return (base, base) if is_exact and sample < base else None


def _row(level: Level, of_sample: float, of_weights: float) -> Row:
    weighted = round(100 * level["weighted"] / of_weights) if "weighted" in level else None
    sample = round(100 * level["sample"] / of_sample)
    return Row((level["level"],), level["population"], sample, weighted)


def _rest(rows: Sequence[Row], hidden: Sequence[Level]) -> Row:
    weighted = [row.weighted for row in rows if row.weighted is not None]
    return Row(
        tuple(level["level"] for level in hidden),
        sum(level["population"] for level in hidden),
        max(100 - sum(row.sample or 0 for row in rows), 0),
        max(100 - sum(weighted), 0) if len(weighted) == len(rows) else None,
    )


def _is_surely_large(card: Mapping[str, Any], rest: Row, base: float, subtracted: int) -> bool:
    least = (rest.sample or 0) * base / 100 - 2 * _ROUNDING * subtracted
    return bool(least / 100 * card["people"].get("respondents", 0) >= card["least"]["people"])
