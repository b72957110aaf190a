"""Read the respondents file: who is weighed, from which base weight, and who is left out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import quoted
from tabular.table import Table

# A column of flags, or one that R has written, fills the rows that stay with one of these.
NO_REASON = frozenset({"", "0", "0.0", "false", "no", "na", "n/a", "none"})
# These people are in no figure, not even in those that leave everyone in.
REVOKED = "revoked their consent on Prolific"

# Those who answered only in a pilot were never of the sample, and so are no loss to it.
PILOT = "pilot"

TRUE = frozenset({"true", "yes", "1", "1.0"})
FALSE = frozenset({"false", "no", "0", "0.0", ""})
# Beyond this ratio the smallest weights are lost in the rounding error of the largest.
MAX_BASE_RATIO = 1e9


def without_excluded(table: Table) -> tuple[Table, dict[str, int]]:
    """Return the rows that stay, and how many went for each reason, commonest first."""
    if table.find("excluded") is None:
        return table, {}
    cells = table.column("excluded")
    codes, texts = pd.factorize(cells)
    is_reason = np.array([fold(text) not in NO_REASON for text in texts], bool)
    counts = pd.Series(np.bincount(codes), list(texts))[is_reason]
    reasons = counts.sort_values(ascending=False, kind="stable").to_dict()
    return table.where(~is_reason[codes]), reasons


def whole_sample(table: Table) -> Table:
    """Return everyone who could have counted: not the pilot's people, nor any who revoked."""
    return replace(table, frame=table.frame[~table.column("excluded").isin([PILOT, REVOKED])])


@dataclass(frozen=True)
class Respondents:
    """Hold the people who are weighed, and count those who are left out.

    `table`, `base` (of mean 1) and `simulated` cover only the people who are weighed.
    """

    table: Table
    base: np.ndarray
    base_column: str | None
    simulated: np.ndarray
    exclusions: dict[str, int]
    excluded_ids: frozenset[str]

    @property
    def lost(self) -> int:
        """Return how many people the exclusions took out of the sample."""
        return sum(n for why, n in self.exclusions.items() if why not in (PILOT, REVOKED))


def parse_respondents(everyone: Table, base_weight: str | None) -> Respondents:
    table, exclusions = without_excluded(everyone)
    if table.frame.empty:
        cause = "marks every respondent as excluded" if exclusions else "has no respondents"
        raise InputError(f"{table.name} {cause}, so there is nobody to weigh.")
    ids = table.column("respondent_id")
    table.require_unique("respondent_id")
    # Its blank demographics and summed base weight would pass for one very heavy person.
    totals = ids[ids >= "A"].str.fullmatch(r"(grand )?totals?:?|sum:?", case=False)
    if totals.any():
        raise table.error(totals.idxmax(), "this is a row of totals, not a respondent: remove it.")
    column = table.column(base_weight).name if base_weight else table.find("base_weight")
    return Respondents(
        table=table,
        base=_base_weights(table, column) if column else np.ones(len(ids)),
        base_column=column,
        simulated=_simulated(table),
        exclusions=exclusions,
        excluded_ids=frozenset(everyone.column("respondent_id").drop(ids.index)),
    )


def check_existing_weights(people: Respondents, is_named: bool) -> list[str]:
    """Warn of, or refuse, a doubt about which weights a run without targets is to use.

    `is_named` says whether the researcher named their column.
    """
    table = people.table
    others = [c for c in table.frame if c.casefold().endswith("weight") and c != people.base_column]
    if others and people.base_column is None:
        raise InputError(
            f"There are no targets, so say which column of {table.name} holds the weights to use, "
            f"such as {quoted(others[0])} (--base-weight), or give --targets."
        )
    if others and not is_named:
        return [
            f"The weights are those in {people.base_column}. To use those in {quoted(others[0])}, "
            "name that column with --base-weight."
        ]
    if np.ptp(people.base):
        return []
    return [
        "There are no targets and everyone has the same weight, so the figures describe only those "
        "who answered, and no population."
    ]


def _base_weights(table: Table, column: str) -> np.ndarray:
    base, cells = table.numbers(column), table.column(column)
    usable = np.isfinite(base) & (base > 0)
    if not usable.all():
        row = cells.index[usable.argmin()]
        found = quoted(cells[row]) if cells[row] else "blank"
        raise table.error(row, f"{column} is {found}, but a base weight must be above zero.")
    base = base / base.max()
    if base.min() < 1 / MAX_BASE_RATIO:
        raise table.error(
            cells.index[base.argmax()],
            f"{column} is over a billion times that of row {cells.index[base.argmin()]}.",
        )
    return base / base.mean()


def _simulated(table: Table) -> np.ndarray:
    if table.find("simulated") is None:
        return np.zeros(len(table.frame), dtype=bool)
    cells = table.column("simulated")
    spellings = cells.drop_duplicates()
    for row, text in spellings.items():
        if fold(text) not in TRUE | FALSE:
            raise table.error(row, f"simulated is {quoted(text)}, but it must be true or false.")
    return cells.isin([text for text in spellings if fold(text) in TRUE]).to_numpy()
