"""Choose the clusters and strata of a run that has waves.

Waves that share no cluster were drawn apart, so each is a stratum. Where they share people or
clusters, those stay whole, and a change's standard error allows for the covariance.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from tabular.messages import listed
from tabular.plurals import counted
from tabular.table import Table
from weighting.estimation.sampling_units import (
    Labels,
    SamplingUnits,
    cluster_labels,
    sampling_units,
)
from weighting.estimation.subgroups import Grouping
from weighting.inputs.waves import PERSON
from weighting.run_options import Options


def units_across(waves: Grouping, table: Table, options: Options) -> SamplingUnits:
    """Return each respondent's cluster and stratum, with notes on how the waves bear on them."""
    notes: list[str] = []
    clusters = cluster_labels(table, options)
    strata = Labels.of(table, options.strata) if options.strata else None
    if clusters:
        clusters = _without_lone(clusters, strata if options.cluster else None, waves, notes)
    if PERSON in table.frame:
        clusters = _with_people(clusters, table.frame[PERSON], notes)
    found = sampling_units(clusters, strata, keep_whole=not options.cluster)
    if found.clusters is None or not _spanning(found.clusters, waves.codes):
        found = sampling_units(clusters, _crossed(waves, strata), keep_whole=not options.cluster)
    return replace(found, notes=[*notes, *found.notes])


def _without_lone(
    clusters: Labels, strata: Labels | None, waves: Grouping, notes: list[str]
) -> Labels | None:
    """Uncluster each wave that has one cluster, whose mean would seem to have no error at all.

    `strata` are those within which alone a cluster's name has meaning.
    """
    nested = clusters.codes + (strata.codes * len(clusters.levels) if strata else 0)
    counts = [
        len(np.unique(nested[(waves.codes == code) & (clusters.codes >= 0)]))
        for code in range(len(waves.levels))
    ]
    lone = np.flatnonzero(np.equal(counts, 1))
    if not len(lone):
        return clusters
    notes.append(
        f"There is only one {clusters.variable} in {listed(waves.levels[code] for code in lone)}, "
        "so the standard errors there are unclustered. What looks like a change may be a "
        f"difference between one {clusters.variable} and another."
    )
    codes = np.where(np.isin(waves.codes, lone), -1, clusters.codes)
    return replace(clusters, codes=codes) if (codes >= 0).any() else None


def _with_people(clusters: Labels | None, ids: pd.Series, notes: list[str]) -> Labels | None:
    """Make each person a cluster over their waves, unless they are in one already."""
    people, names = pd.factorize(ids)
    if not (returners := int((np.bincount(people) > 1).sum())):
        return clusters
    clusters = clusters or Labels("person", [], np.full(len(people), -1))
    codes = np.where(clusters.codes < 0, len(clusters.levels) + people, clusters.codes)
    notes.append(
        f"The same id is in several waves for {counted(returners, 'respondent')}. Each has a row "
        "and a weight in every one of their waves, and is one person in the standard errors."
    )
    if moved := _spanning(people, codes):
        notes.append(
            f"The {clusters.variable} differs between waves for {counted(moved, 'respondent')}. "
            "Standard errors take them for different people, which tends to overstate the error "
            "of a change, and to understate that of all waves together."
        )
    return Labels(clusters.variable, [*clusters.levels, *names], codes)


def _spanning(groups: np.ndarray, codes: np.ndarray) -> int:
    """Count the groups whose members do not all have the same code."""
    return int((pd.Series(codes).groupby(groups).nunique() > 1).sum())


def _crossed(waves: Grouping, strata: Labels | None) -> Labels:
    if strata is None:
        return Labels(waves.variable, waves.levels, waves.codes)
    within = ["", *(f":{level}" for level in strata.levels)]
    levels = [wave + level for wave in waves.levels for level in within]
    codes = waves.codes * len(within) + strata.codes + 1
    return Labels(f"{waves.variable}:{strata.variable}", levels, codes)
