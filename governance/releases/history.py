"""Write a release's record for the ledger, and read earlier releases back from it."""

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from governance.releases import composition, data_card, ledger
from governance.releases.data_card import Source
from governance.releases.disclosure import EVERYONE, Cell, Cells
from governance.releases.figures import SAMPLE, WEIGHTS, Basis, Past, Shown, key_of
from governance.releases.modelled import figures as modelled_figures
from governance.releases.modelled.selection import Selection
from governance.releases.models import Release
from weighting.dataset import read_dataset
from weighting.runs import membership


def write(
    release: Release,
    basis: Basis,
    shown: Mapping[str, Shown],
    sources: list[Source],
    folder: Path,
    modelled: Selection | None = None,
) -> None:
    """Record the cells that are shown, and nothing of those that are hidden."""
    record = {
        "weighting": basis.weighting,
        "method": basis.people.method,
        "canary": str(release.canary),
        "sample": release.sample,
        "sources": sources,
        "items": {key: each.stored() for key, each in shown.items() if each.cells},
    }
    if modelled and (fresh := modelled.worked_out_by(release.version)):
        record["fit"] = modelled.fits[release.version]
        modelled_figures.save(fresh, folder / ledger.MODELLED)
    (folder / ledger.RECORD).write_text(json.dumps(record))
    (folder / ledger.GROUPS).write_text(json.dumps(basis.people.outline()))


def read(entry: ledger.Entry) -> Past:
    """Read an earlier release back from its entry in the ledger."""
    record = entry.record
    basis = Basis(membership.load(entry.folder, record["method"]), record["weighting"])
    items = {key: Shown.restored(each) for key, each in record["items"].items()}
    modelled = modelled_figures.load(entry.folder / ledger.MODELLED, entry.version)
    return Past(entry.version, basis, items, modelled, record.get("fit"))


def enter_from_memory(release: Release) -> None:
    """Enter a release that was made before the ledger, from its run and its `memory.json`."""
    basis = composition.basis_of(release.run)
    memory = json.loads((release.folder / ledger.MEMORY).read_bytes())
    items = read_dataset(release.run.folder / "dataset.jsonl")
    shown = {
        key: Shown(item.item_id, place, _cells(release, basis, place, memory.get(key)))
        for place, item in enumerate(items)
        for key in [key_of(item)]
    }
    shown[SAMPLE] = shown[WEIGHTS] = Shown("", None, _cells(release, basis, None, memory[SAMPLE]))
    sources, _ = data_card.sources_of(release.run, basis.people)
    with TemporaryDirectory() as scratch:
        write(release, basis, shown, sources, Path(scratch))
        with ledger.locked(release.study):
            ledger.enter(release, Path(scratch))


def _cells(release: Release, basis: Basis, place: int | None, stored: Any) -> Cells:
    """Rebuild one item's cells from an older release's `memory.json`.

    Whoever has gone since is given their cell's mean weight, and may have had any in the run.
    """
    rows, weights = basis.behind(place)
    members, cells = basis.members(place, rows), Cells()
    summary = release.run.summary
    extremes = [1] if place is None else [summary["min_weight"], summary["max_weight"]]
    for variable, level, n, figures in stored or ():
        if figures:
            own = weights[members.get((variable, level), np.zeros(len(rows), bool))]
            gone = max(n - len(own), 0)
            possible = np.append(own, extremes if gone else [])
            source = cells[EVERYONE].source if variable else release.version
            total = own.sum() + gone * (own.mean() if len(own) else 1)
            cells[variable, level] = Cell(
                figures | {"figures_from": figures.get("figures_from", source)},
                n,
                float(total),
                float(possible.min()),
                float(possible.max()),
            )
    return cells
