"""Give each item of a release its modelled figures: worked out afresh, repeated, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from governance.releases.disclosure import EVERYONE
from governance.releases.figures import Comparison, Past, Shown, item_figures, key_of
from governance.releases.modelled.figures import Modelled
from governance.releases.modelled.fit import Fit, work_out
from governance.releases.modelled.renewal import Change, change_of
from surveys.groups.definition import Definition
from weighting.dataset import DatasetItem
from weighting.runs.models import Run


@dataclass(frozen=True)
class Selection:
    """Hold each item's figures by `key_of`, and the fits behind them by their release's number.

    `variables` has the strata and the approved groups by which the run was asked to report. A group
    has the digest of its definition, since another may have had its name.
    """

    items: dict[str, Modelled]
    fits: dict[int, Fit]
    variables: dict[str, str]

    def worked_out_by(self, version: int) -> dict[str, Modelled]:
        return {key: each for key, each in self.items.items() if each.source == version}


def select(
    run: Run,
    comparison: Comparison,
    items: Sequence[tuple[DatasetItem, Shown]],
    named: Sequence[Definition],
    version: int,
) -> Selection:
    """Choose the figures of the items, each of which is given with its direct cells."""
    variables = {name: "" for name in run.chosen.subgroups if name not in comparison.basis.withheld}
    variables |= {group.name: group.digest for group in named}
    fits = {past.version: past.fit for past in comparison.history if past.fit}
    chosen, fresh = {}, {}
    for item, shown in items:
        if not (direct := shown.cells.get(EVERYONE)):
            continue
        key, overall = key_of(item), item_figures(replace(item, subgroups=()), version)[EVERYONE]
        change = change_of(overall["shares"], comparison.earlier(key, shown.place, item.item_id))
        last = _last_with(direct.source, key, comparison.history)
        covered = common_variables(fits[last.source], variables) if last else None
        if direct.source == version:
            is_fresh = change is not Change.FEW
        else:
            # The ledger knows only who stood behind a direct figure, so nobody else may count.
            is_fresh = change is Change.NONE and covered != set(variables)
        if is_fresh:
            fresh[key] = shown
        elif last:
            chosen[key] = last.within(covered or ())
    if fresh:
        found, fit = work_out(run, comparison, fresh, version)
        chosen |= found
        fits[version] = fit | {"variables": variables}
    return Selection(
        chosen, {each.source: fits[each.source] for each in chosen.values()}, variables
    )


def common_variables(fit: Fit, variables: Mapping[str, str]) -> set[str]:
    """Return those of the present variables that an earlier fit had too, in the same sense."""
    return {name for name, digest in variables.items() if fit["variables"].get(name) == digest}


def _last_with(source: int, key: str, history: Sequence[Past]) -> Modelled | None:
    """Return the latest modelled figures that stood beside the direct figure of `source`."""
    for past in reversed(history):
        if key in past.modelled and past.items[key].cells[EVERYONE].source == source:
            return past.modelled[key]
    return None
