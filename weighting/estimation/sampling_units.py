"""Read each respondent's stratum and cluster from the columns that name them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tabular.label_match import fold_code
from tabular.messages import listed
from tabular.table import Table
from weighting.run_options import EVENT, Options

_BLANK = "(blank)"

# A warning only counts more strata than this.
MOST_NAMED = 5


@dataclass(frozen=True)
class Labels:
    """Hold a variable's `codes`, which place each respondent in `levels`, with −1 for a blank."""

    variable: str
    levels: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, table: Table, column: str) -> "Labels":
        """Read a column, in which case and spacing make no difference."""
        cells = table.column(column)
        codes, spellings = pd.factorize(cells)
        merged, _ = pd.factorize(
            np.array([fold_code(text) or None for text in spellings], dtype=object)
        )
        found, first = np.unique(merged, return_index=True)
        return cls(str(cells.name), list(spellings[first[found >= 0]]), merged[codes])


@dataclass(frozen=True)
class SamplingUnits:
    """Hold the `clusters` and `strata` of a `Design`, and what a reader should know about them."""

    clusters: np.ndarray | None
    strata: np.ndarray | None
    notes: list[str]


def read_sampling_units(table: Table, options: Options) -> SamplingUnits:
    """Return the clusters and strata that a run's options ask for."""
    return sampling_units(
        cluster_labels(table, options),
        Labels.of(table, options.strata) if options.strata else None,
        keep_whole=not options.cluster,
    )


def cluster_labels(table: Table, options: Options) -> Labels | None:
    """Return the column that was named for the clusters, or else the events, if there are any.

    Events that were named as the strata are no clusters.
    """
    if options.cluster:
        return Labels.of(table, options.cluster)
    column = table.find(EVENT) if options.by_event else None
    if column and not (options.strata and table.find(options.strata) == column):
        events = Labels.of(table, column)
        return events if events.levels else None
    return None


def sampling_units(
    clusters: Labels | None, strata: Labels | None, keep_whole: bool = False
) -> SamplingUnits:
    """Return each respondent's final cluster and stratum.

    Someone with a blank cluster is a cluster alone, and people with a blank stratum form one
    together. A cluster's name has meaning only within its stratum, as with R's `nest = TRUE`.
    With `keep_whole` it names one cluster everywhere, as an event's does, and clusters that cross
    strata form a stratum of their own.
    """
    notes: list[str] = []
    if strata is None:
        return SamplingUnits(_nested(clusters, 0, notes) if clusters else None, None, notes)
    strata = _with_level(strata, strata.codes < 0, _BLANK)
    if clusters and keep_whole and len(clusters.levels) == 1:
        units = _nested(clusters, 0, notes)
    elif clusters:
        strata = _apart_from_crossing(strata, clusters, notes) if keep_whole else strata
        units = _nested(clusters, strata.codes, notes)
    else:
        units = None
    pooled = _pooled(strata, units, notes)
    return SamplingUnits(units, pooled if pooled.any() else None, notes)


def _with_level(labels: Labels, chosen: np.ndarray, level: str) -> Labels:
    """Move the `chosen` people to a new level, and drop any level that has nobody."""
    used, codes = np.unique(np.where(chosen, len(labels.levels), labels.codes), return_inverse=True)
    levels = [*labels.levels, level]
    return Labels(labels.variable, [levels[code] for code in used], codes)


def _apart_from_crossing(strata: Labels, clusters: Labels, notes: list[str]) -> Labels:
    spans = pd.Series(strata.codes).groupby(clusters.codes).nunique()
    crossing = spans.index[(spans > 1) & (spans.index >= 0)]
    if crossing.empty:
        return strata
    notes.append(
        f"People of more than one {strata.variable} share the {clusters.variable} "
        f"{listed(clusters.levels[code] for code in crossing)}. For standard errors, each such "
        "cluster was kept whole, outside the strata."
    )
    return _with_level(strata, np.isin(clusters.codes, crossing), "(across strata)")


def _nested(clusters: Labels, stratum: np.ndarray | int, notes: list[str]) -> np.ndarray | None:
    """Number the clusters within strata, and then the people who are in none."""
    name, alone = clusters.variable, clusters.codes < 0
    codes = stratum * len(clusters.levels) + clusters.codes.astype(np.intp)
    codes[~alone], named = pd.factorize(codes[~alone])
    if not len(named):
        notes.append(f"{name} is blank for everyone, so there are no clusters.")
        return None
    if len(named) == 1:
        who = f"Everyone whose {name} is known" if alone.any() else "Everyone"
        notes.append(
            f"{who} came from one {name}, so the standard errors are unclustered. They cannot "
            "allow for how people elsewhere might differ."
        )
        return None
    codes[alone] = len(named) + np.arange(alone.sum())
    return codes


def _pooled(strata: Labels, clusters: np.ndarray | None, notes: list[str]) -> np.ndarray:
    """Return each respondent's stratum, once every stratum has two sampling units.

    Strata of one unit become one stratum. If there is only one, it joins the smallest other.
    """
    one_each = slice(None) if clusters is None else np.unique(clusters, return_index=True)[1]
    sizes, unit = (
        np.bincount(strata.codes[one_each]),
        "respondent" if clusters is None else "cluster",
    )
    codes, single = np.arange(len(sizes)), np.flatnonzero(sizes == 1)
    names = listed(strata.levels[code] for code in single)
    if len(sizes) > 1 and len(single) == 1:
        codes[single] = partner = np.where(sizes > 1, sizes, np.inf).argmin()
        notes.append(
            f"By {strata.variable}, the stratum {names} has a single {unit}, so for standard "
            f"errors it was pooled with {listed([strata.levels[partner]])}."
        )
    elif len(single) > 1:
        codes[single] = single[0]
        which = f"the strata {names}" if len(single) <= MOST_NAMED else f"{len(single):,} strata"
        notes.append(
            f"By {strata.variable}, {which} have a single {unit} each, so for standard errors "
            "they were pooled into one."
        )
    return np.unique(codes, return_inverse=True)[1][strata.codes]
