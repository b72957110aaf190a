"""Where the community and its subgroups stand on each axis."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from scoring.stats.intervals import mean_of
from tabular.label_match import fold
from tabular.smallest_cell import SMALLEST_CELL
from weighting.dataset import DatasetItem

NO_AXIS = "no axis: the counted or first action"


def axis_of(item: DatasetItem) -> str:
    """Return the dilemma's axis in small letters, with an en dash between its poles."""
    typed = item.details.get("axis", "")
    poles = typed.split("–") if "–" in typed else fold(typed).split("-", 1)
    return "–".join(map(fold, poles)) or NO_AXIS


def pole_of(item: DatasetItem) -> int:
    """Return the number of the counted action, which is the first where none is named."""
    return int(item.details.get("pole") or 1)


def places(dilemmas: Sequence[DatasetItem], seed: int) -> dict[str, dict[str, Any]]:
    """Return the community's place on each axis.

    A mean over very few dilemmas would give their shares away, so it is left out.
    """
    axes = defaultdict(list)
    for item in dilemmas:
        if item.shares:
            axes[axis_of(item)].append(item)
    return {axis: _place(own, seed) for axis, own in axes.items() if len(own) >= LEAST_PUBLIC_ITEMS}


def _place(dilemmas: Sequence[DatasetItem], seed: int) -> dict[str, Any]:
    """Few subgroups have every dilemma, so each stands at everyone's share plus its mean gap."""
    shares = [(item.shares or ())[pole_of(item) - 1] for item in dilemmas]
    everyone, gaps = mean_of(shares, dilemmas, seed), defaultdict(list)
    for item, share in zip(dilemmas, shares, strict=True):
        for cell in item.subgroups:
            if cell["n"] >= SMALLEST_CELL:
                name = f"{cell['variable']}: {cell['level']}"
                gaps[name].append(cell["shares"][pole_of(item) - 1] - share)
    subgroups = {
        name: min(max(everyone.value + fmean(own), 0), 1)
        for name, own in gaps.items()
        if len(own) >= LEAST_PUBLIC_ITEMS
    }
    return asdict(everyone) | {"dilemmas": len(dilemmas), "subgroups": subgroups}
