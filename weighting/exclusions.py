"""Rows that carry a reason to leave them out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tabular.folding import fold
from tabular.table import Table

# A column of flags, or one that R has written, fills the rows that stay with one of these.
NO_REASON = frozenset({"", "0", "0.0", "false", "no", "na", "n/a", "none"})


def without_excluded(table: Table) -> tuple[Table, dict[str, int]]:
    """The rows that stay, and how many went for each reason, commonest first."""
    if table.find("excluded") is None:
        return table, {}
    cells = table.column("excluded")
    codes, texts = pd.factorize(cells)
    is_reason = np.array([fold(text) not in NO_REASON for text in texts], bool)
    counts = pd.Series(np.bincount(codes), list(texts))[is_reason]
    reasons = counts.sort_values(ascending=False, kind="stable").to_dict()
    return replace(table, frame=table.frame[~is_reason[codes]]), reasons
