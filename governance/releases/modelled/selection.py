"""Give each item of a release its modelled figures: worked out afresh, repeated, or none."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from governance.releases.disclosure import EVERYONE, Key
from governance.releases.figures import Basis, Comparison, Past, Shown, item_figures, key_of
from governance.releases.modelled.figures import Modelled, rounded
from governance.releases.modelled.names import ALL_PEOPLE
from governance.releases.modelled.renewal import Change, change_of
from governance.releases.modelled.totals import SMALLEST_GROUP, safe_totals
from governance.releases.proposals import STALE
from studies.errors import Refused
from weighting.dataset import DatasetItem
from weighting.estimation.modelled.mean_scores import shared_error
from weighting.runs import model_inputs
from weighting.runs.models import Run

# What the ledger and the data card keep of one fit: the `variables` that it was offered, the
# `checks` of the groups that got figures, and the groups that were `inseparable` from others.
Fit = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    """Hold each item's figures by `key_of`, and the fits behind them by their release's number."""

    items: dict[str, Modelled]
    fits: dict[int, Fit]

    def worked_out_by(self, version: int) -> dict[str, Modelled]:
        return {key: each for key, each in self.items.items() if each.source == version}


def select(
    run: Run,
    comparison: Comparison,
    items: Sequence[tuple[DatasetItem, Shown]],
    variables: Sequence[str],
    version: int,
) -> Selection:
    """Choose the figures of the items, each of which is given with its direct cells.

    `variables` names the strata and the approved groups by which the run was asked to report.
    """
    groups = _groups(comparison.basis)
    present = {variable for variable, _ in groups}
    fits = {past.version: past.fit for past in comparison.history if past.fit}
    chosen, fresh = {}, {}
    for item, shown in items:
        if not (direct := shown.cells.get(EVERYONE)):
            continue
        key, shares = key_of(item), item_figures(replace(item, subgroups=()), version)[EVERYONE]
        last = _last_with(direct.source, key, comparison.history)
        change = change_of(shares["shares"], comparison.earlier(key, shown.place, item.item_id))
        if direct.source == version:
            is_fresh = change is not Change.FEW
        else:
            # The ledger knows only who stood behind a direct figure, so nobody else may count.
            adds_groups = not last or not set(variables) <= set(fits[last.source]["variables"])
            is_fresh = change is Change.NONE and adds_groups
        if is_fresh:
            fresh[key] = shown.place
        elif last:
            chosen[key] = last.within(present)
    if fresh:
        found, fit = _work_out(run, comparison.basis, groups, fresh, version)
        chosen |= found
        fits[version] = fit | {"variables": list(variables)}
    return Selection(chosen, {each.source: fits[each.source] for each in chosen.values()})


def _groups(basis: Basis) -> dict[Key, np.ndarray]:
    return {ALL_PEOPLE: np.ones(len(basis.people.ids), bool)} | {
        (grouping.variable, level): grouping.codes == code
        for grouping in basis.subgroups
        for code, level in enumerate(grouping.levels)
    }


def _last_with(source: int, key: str, history: Sequence[Past]) -> Modelled | None:
    """Return the latest modelled figures that stood beside the direct figure of `source`."""
    for past in reversed(history):
        if key in past.modelled and past.items[key].cells[EVERYONE].source == source:
            return past.modelled[key]
    return None


def _work_out(
    run: Run,
    basis: Basis,
    groups: Mapping[Key, np.ndarray],
    places: Mapping[str, Any],
    version: int,
) -> tuple[dict[str, Modelled], Fit]:
    """Fit the model again, and take its figures at totals that isolate nobody.

    No figure gets a residual of its group's own, which would hold the group's direct answers.
    """
    people = basis.people
    model = model_inputs.refit(
        run.folder, people, [each.codes for each in (*basis.subgroups, *people.margins)]
    )
    if model is None:
        raise Refused(STALE)
    totals = safe_totals(np.array(list(groups.values())), people.weights, _lots(basis, version))
    counted = {key: own for key, own in zip(groups, totals.members, strict=True) if own.any()}
    scale = totals.weights / people.weights
    percents = np.array(
        [rounded(model.figures(own * scale, with_own=False)) for own in counted.values()]
    )
    design = replace(model.design, weights=totals.weights * counted[ALL_PEOPLE])
    errors = {
        key: shared_error(model.factors, design, model.n, own | (key == ALL_PEOPLE))
        for key, own in counted.items()
    }
    blocks = np.split(percents, model.answers.starts[1:], axis=2)
    checks = model_inputs.checks(run.folder)
    fit = {
        "checks": [[*key, *map(_roughly, checks[key].values())] for key in counted],
        "inseparable": [
            key for key, own in groups.items() if key not in counted and own.sum() >= SMALLEST_GROUP
        ],
    }
    return {key: Modelled(version, errors, blocks[place]) for key, place in places.items()}, fit


def _lots(basis: Basis, version: int) -> np.random.Generator:
    """Return random numbers that are the same for a repeated proposal, and new for each release.

    Respondents' ids are random, and nobody who lacks their answers has them.
    """
    digest = hashlib.sha256(" ".join(basis.people.ids).encode()).digest()
    return np.random.default_rng([version, *digest])


def _roughly(gain: float | None) -> float | None:
    return gain and float(f"{gain:.1g}")
