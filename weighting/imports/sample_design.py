"""Read how an import's people were sampled: their base weights, strata and clusters."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from tabular.table import Table
from weighting.inputs.layout import BASE_WEIGHT, CLUSTER, STRATUM
from weighting.inputs.sheets import Sheet, find_column
from weighting.inputs.survey_files import Survey
from weighting.inputs.targets import level_key

_FLAGS = {BASE_WEIGHT: "--base-weight", STRATUM: "--strata", CLUSTER: "--cluster"}
_LIKE_A_WEIGHT = re.compile(r"weight|wgt|wght|^wt|wt\d*$|^peso|pondera", re.IGNORECASE)


def design_columns(survey: Survey) -> dict[str, str]:
    """Return the column of the respondents for each use that has one.

    Unless the user says otherwise, a column called base_weight holds the base weights.
    """
    sheet, found = survey.people, {}
    usual = {BASE_WEIGHT: sheet.sources.get(sheet.table.find("base_weight") or "", "")}
    own_names = {source: column for column, source in sheet.sources.items()}
    for use, name in (usual | dict(survey.layout.design)).items():
        if not name:
            continue
        if not (source := find_column(sheet.export, name)):
            raise InputError(
                message(
                    f"{sheet.table.name} has no column {quoted(name)} for the {use}; its columns "
                    f"are {listed(own_names)}, so name one of those",
                    flag(_FLAGS[use]),
                    ".",
                )
            )
        found[use] = own_names[source]
    return found


def unused_weights(sheet: Sheet, columns: dict[str, str]) -> list[str]:
    """Return a note if the file seems to have weights, and no column was chosen for them."""
    likely = [source for source in sheet.sources.values() if _LIKE_A_WEIGHT.search(source)]
    if BASE_WEIGHT in columns or not likely:
        return []
    return [
        message(
            f"Everyone starts from a weight of 1. If the survey’s weights are in {listed(likely)}, "
            "choose the column of base weights",
            flag(_FLAGS[BASE_WEIGHT]),
            ".",
        )
    ]


@dataclass(frozen=True)
class SampleDesign:
    """Hold each person's base weight, stratum and cluster. An array is empty if there are none.

    Strata and clusters are numbered from 1 in the order of the people, so no name of a place is
    kept. A cluster's name counts within its stratum, since surveys use 1 and 2 again in each.
    """

    weights: np.ndarray
    strata: np.ndarray
    clusters: np.ndarray

    @classmethod
    def of(cls, sheet: Sheet, columns: dict[str, str], rows: pd.Index) -> "SampleDesign":
        """Read the design of the people in `rows`, in that order, from the cells as saved."""
        table, none = replace(sheet.table, frame=sheet.table.frame.loc[rows]), np.zeros(0, np.int64)
        weights = table.numbers(columns[BASE_WEIGHT]) if BASE_WEIGHT in columns else none
        strata, clusters = (
            _numbered(table, columns[use], use) if use in columns else none
            for use in (STRATUM, CLUSTER)
        )
        if len(strata) and len(clusters):
            clusters = pd.factorize(strata * (clusters.max() + 1) + clusters)[0] + 1
        if len(clusters) and clusters.max() == 1:
            raise InputError(
                f"Everyone in {table.name} has the same {columns[CLUSTER]}, and standard errors "
                "need at least two clusters; choose another column for the clusters, or none."
            )
        return cls(weights, strata, clusters)

    def described(self, sources: dict[str, str]) -> list[str]:
        """Say in a line each what is kept, given the file's column for each use."""
        lines = []
        if len(self.weights):
            low, high = self.weights.min(), self.weights.max()
            lines.append(
                f"Base weights from {sources[BASE_WEIGHT]}, between {low:,.2f} and {high:,.2f}"
            )
        if len(self.strata):
            count = int(self.strata.max())
            lines.append(
                f"{count:,} {'stratum' if count == 1 else 'strata'} from {sources[STRATUM]}"
            )
        if len(self.clusters):
            lines.append(f"{counted(int(self.clusters.max()), 'cluster')} from {sources[CLUSTER]}")
        return lines


def _numbered(table: Table, column: str, use: str) -> np.ndarray:
    cells = table.frame[column]
    if (is_blank := cells.isin(["", "NA"])).any():
        row = cells.index[is_blank].min()
        raise table.error(row, f"{column} is blank, but everyone needs a {use} if anyone has one.")
    return pd.factorize(cells.map(level_key))[0] + 1
