"""Lay out the design that gives standard errors as columns, with a row for each respondent's id."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from surveys.export.design import base_weights, own_column
from tabular.reader import read_table
from tabular.table import Table
from weighting.calibration.margins import BLANK
from weighting.estimation.sampling_units import (
    Labels,
    SamplingUnits,
    read_sampling_units,
    sampling_units,
)
from weighting.estimation.subgroups import Grouping
from weighting.exports.variables import OF_DESIGN, Sheet, Variable
from weighting.run_options import Options
from weighting.runs.membership import Membership
from weighting.runs.models import Run
from weighting.runs.storage import DESIGN

MARGIN = "design_margin_"


def of_run(run: Run, people: Membership, respondents: pd.DataFrame) -> Sheet:
    """Return the run's weights and design, for those of its people who have not withdrawn."""
    stays = people.ids != ""
    ids = pd.Index(people.ids[stays])
    stored = _stored(run, respondents).reindex(ids)
    clusters, strata = (_labels(stored[name]) for name in ("cluster", "stratum"))
    # A withdrawal may have left a stratum with one cluster, which has to be pooled.
    columns = {"weight": people.weights[stays]} | _numbered(sampling_units(clusters, strata))
    variables = {}
    if people.method == "kornat":
        columns["design_cell"] = _adjusted_cells(people)[stays]
    elif people.margins:
        columns["design_weight"] = stored["base_weight"].to_numpy(float)
        # R has no contrasts for a margin of one level, which adds nothing to the intercept.
        varied = [margin for margin in people.margins if np.ptp(margin.codes[stays])]
        for number, margin in enumerate(varied, 1):
            codes, levels = _with_blank(margin)
            columns[f"{MARGIN}{number}"] = codes[stays]
            label = f"The level of {margin.variable} on which the run calibrated"
            variables[f"{MARGIN}{number}"] = Variable(label, levels)
    return _sheet(columns, ids, variables)


def without_run(respondents: pd.DataFrame, demographics: Collection[str]) -> Sheet:
    """Return the clusters and strata that a usual run would have, for those who count."""
    counted = respondents[respondents["excluded"] == ""]
    names = (own_column(name, demographics) for name in ("cluster", "stratum"))
    cluster, strata = (name if name in counted and len(counted) else None for name in names)
    options = Options(cluster=cluster, strata=strata)
    units = read_sampling_units(Table("respondents", counted), options)
    return _sheet(_numbered(units), pd.Index(counted["respondent_id"]), {})


def replicates_of(run: Run) -> pd.DataFrame | None:
    """Return the run's replicate weights, if it has any."""
    if not (path := run.folder / "replicates.csv").exists():
        return None
    table = read_table(path, required=("respondent_id",))
    weights = {name: table.numbers(name) for name in table.frame if name.startswith("replicate_")}
    return pd.DataFrame({"respondent_id": table.column("respondent_id").array, **weights})


def _stored(run: Run, respondents: pd.DataFrame) -> pd.DataFrame:
    """Return the run's base weights, clusters and strata by id."""
    if (path := run.folder / DESIGN).exists():
        return read_table(path, required=("respondent_id",)).frame.set_index("respondent_id")
    # A run without this file had no strata, and took the rest from the table of respondents.
    ids = read_table(run.folder / "weights.csv", required=()).column("respondent_id")
    weighed = respondents[respondents["respondent_id"].isin(ids)].assign(excluded="")
    events = weighed["event"].mask(weighed["event"] == "", weighed["respondent_id"])
    return weighed.assign(
        base_weight=base_weights(weighed), cluster=events if run.chosen.by_event else "", stratum=""
    ).set_index("respondent_id")


def _labels(cells: pd.Series) -> Labels | None:
    codes, levels = pd.factorize(cells.mask(cells == ""))
    return Labels(str(cells.name), list(levels), codes) if len(levels) else None


def _numbered(units: SamplingUnits) -> dict[str, np.ndarray]:
    found = {"design_stratum": units.strata, "design_cluster": units.clusters}
    return {name: codes + 1 for name, codes in found.items() if codes is not None}


def _with_blank(margin: Grouping) -> tuple[np.ndarray, dict[int, str]]:
    """Return a margin's codes from 1, with the blanks as a last level, and their labels."""
    levels = [*margin.levels, BLANK]
    return margin.codes % len(levels) + 1, dict(enumerate(levels, 1))


def _adjusted_cells(people: Membership) -> np.ndarray:
    """Return each person's cell of the first margin, or 0 where KorNAT makes no adjustment."""
    first = people.margins[0]
    codes, levels = _with_blank(first)
    kept = {
        row["level"] for row in people.levels if row["variable"] == first.variable and row["kept"]
    }
    return np.where(np.isin(codes, [code for code in levels if levels[code] in kept]), 0, codes)


def _sheet(columns: dict[str, np.ndarray], ids: pd.Index, variables: dict[str, Variable]) -> Sheet:
    frame = pd.DataFrame(columns, ids)
    # People outside the design will have gaps, which must not turn the codes into fractions.
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), "Int32"))
    return Sheet(frame, {name: variables.get(name) or Variable(OF_DESIGN[name]) for name in frame})
