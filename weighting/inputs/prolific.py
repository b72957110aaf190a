"""Leave out the people whom Prolific's export marks as not having taken part."""

import re
from dataclasses import replace

import pandas as pd

from tabular.header import name_key
from tabular.table import Table
from weighting.inputs.respondents import REVOKED, without_excluded

_REASONS = {
    "REJECTED": "rejected on Prolific",
    "RETURNED": "returned on Prolific",
    "TIMED OUT": "timed out on Prolific",
    "SCREENED OUT": "screened out on Prolific",
}
REASONS = (REVOKED, *_REASONS.values())
_ACCEPTED = {"APPROVED", "AWAITING REVIEW", "PARTIALLY APPROVED"}
_REVOKED = ["CONSENT_REVOKED", "CONSENT REVOKED"]
# Prolific writes this for a question to which it has no current answer. The person still counts.
_EXPIRED = ["DATA_EXPIRED", "DATA EXPIRED"]
_MARKERS = _REVOKED + _EXPIRED
# A join with another tool's export, which has a Status too, gives the name an ending.
_STATUS = re.compile(r"(prolific|submission)?status([xy\d]|prolific|\(column\d+\))?")


def with_exclusions(table: Table) -> Table:
    """Return the respondents with Prolific's reasons in `excluded`, and its markers as blanks.

    A table is known by its cells, since people join Prolific's columns to their own.
    """
    frame = table.frame
    reasons, cleared = pd.Series("", frame.index, dtype="str"), {}
    for name in frame:
        if _STATUS.fullmatch(name_key(name)) and (found := _reasons(table, name)) is not None:
            reasons = found.where(found != "", reasons)
    for name, cells in frame.drop(
        columns=["respondent_id", "base_weight"], errors="ignore"
    ).items():
        spellings = cells.cat.categories if cells.dtype == "category" else cells
        if spellings.isin(_MARKERS).any():
            reasons = reasons.mask(cells.isin(_REVOKED), REVOKED)
            cleared[name] = cells.astype("str").mask(cells.isin(_MARKERS), "")
    if (has_reason := reasons != "").any():
        column = table.find("excluded") or "excluded"
        stays = frame.index.isin(without_excluded(table)[0].frame.index)
        given = frame[column].astype("str") if column in frame else reasons
        cleared[column] = given.mask((has_reason & stays) | (reasons == REVOKED), reasons)
    if not cleared:
        return table
    frame = frame.copy(deep=False)
    for name, cells in cleared.items():
        frame[name] = cells
    return replace(table, frame=frame)


def _reasons(table: Table, column: str) -> pd.Series | None:
    """Return each row's reason to leave it out, or None if the column is not Prolific's."""
    cells = table.frame[column].astype("str").str.replace("[-_]", " ", regex=True)
    if table.find("Submission id"):
        cells = cells.str.upper()
    elif not cells.isin(_ACCEPTED).any():
        return None
    return cells.map(_REASONS).fillna("").astype("str")
