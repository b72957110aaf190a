"""Clusters: people who may resemble each other because they were reached together."""

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.folding import fold
from tabular.table import Table

FEW_CLUSTERS = 20


def cluster_codes(table: Table, column: str) -> tuple[np.ndarray, list[str]]:
    """Each respondent's cluster, and warnings. Someone with a blank is a cluster alone."""
    cells = table.column(column)
    codes, spellings = pd.factorize(cells)
    keys = np.array([fold(text) or None for text in spellings], dtype=object)
    merged, names = pd.factorize(keys)
    codes = merged[codes]
    alone = codes < 0
    codes[alone] = len(names) + np.arange(alone.sum())
    if codes.max() == 0:
        raise InputError(
            f"Everyone in {table.name} has the same {cells.name}, and standard errors need at "
            "least two clusters."
        )
    if not len(names):
        return codes, [f"{cells.name} is blank for everyone, so there are no clusters."]
    if len(names) >= FEW_CLUSTERS:
        return codes, []
    others = f", and {alone.sum():,} people who are in none" if alone.any() else ""
    return codes, [
        f"{cells.name} has only {len(names)} clusters{others}. With fewer than {FEW_CLUSTERS}, "
        "standard errors are unsteady and tend to be too small."
    ]
