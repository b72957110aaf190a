"""Gather what a dataset says of each group on each value item, as arrays with a row for each cell.

A variance here is one over an effective size, so that p·(1 − p) times it is that of a share p.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any

import numpy as np

from items.scales import OptionScale, option_scale
from scoring.stats import metrics
from surveys.sampling.error_bound import Z
from tabular.smallest_cell import SMALLEST_CELL
from weighting.dataset import ALL, DatasetItem
from weighting.estimation.shared_bound import MOST_SHARED

Key = tuple[str, str]
EVERYONE = (ALL, ALL)


@dataclass(frozen=True)
class Cells:
    """Hold what the model earns in each cell under one score, and how sure the survey is of it."""

    group: np.ndarray
    item: np.ndarray
    earned: np.ndarray
    gap: np.ndarray  # from what it earns of everyone on that item
    spread: np.ndarray  # the variance among people of what it earns of them
    variance: np.ndarray  # of the gap
    shared: np.ndarray  # the part of that which may be common to all items
    shared_by_all: np.ndarray  # what `earned` has besides, from everyone's figure
    # What the item would earn more if its majority were judged a standard error lower or higher.
    if_lower: np.ndarray
    if_higher: np.ndarray


@dataclass(frozen=True)
class Source:
    """Hold the cells of the groups whose figures are modelled, or of those with direct ones."""

    is_modelled: bool
    groups: list[Key]
    by_score: dict[str, Cells]


def sources_of(
    items: Sequence[DatasetItem], chosen: Mapping[str, Sequence[int | None]]
) -> list[Source]:
    """Return the modelled groups' cells, and then the direct cells of any other group."""
    modelled = _source(items, chosen, list(map(_modelled, items)), is_modelled=True)
    taken = set(modelled.groups)
    direct = _source(items, chosen, [_direct(item, taken) for item in items], is_modelled=False)
    return [source for source in (modelled, direct) if source.groups]


def _modelled(item: DatasetItem) -> dict[Key, Any]:
    """A gap is from everyone's modelled figure, with which the item's own error cancels."""
    cells = {(cell["variable"], cell["level"]): cell for cell in item.modelled}
    return cells if EVERYONE in cells else {}


def _direct(item: DatasetItem, taken: set[Key]) -> dict[Key, Any]:
    cells: dict[Key, Any] = {
        key: cell
        for cell in item.subgroups
        if cell["n"] >= SMALLEST_CELL and (key := (cell["variable"], cell["level"])) not in taken
    }
    size = item.effective_n or item.n or math.inf
    return cells and cells | {EVERYONE: {"shares": item.shares, "effective_n": size}}


def _source(
    items: Sequence[DatasetItem],
    chosen: Mapping[str, Sequence[int | None]],
    cells: Sequence[Mapping[Key, Any]],
    *,
    is_modelled: bool,
) -> Source:
    groups = [key for key in dict.fromkeys(chain.from_iterable(cells)) if key != EVERYONE]
    numbers = {key: number for number, key in enumerate(groups)} | {EVERYONE: -1}
    by_scale = defaultdict(list)
    for place, own in enumerate(cells):
        if len(own) > 1:
            by_scale[option_scale(items[place])].append(place)
    parts = defaultdict(list)
    for scale, places in by_scale.items():
        length = len(scale.sides)
        picks = np.array([_picks(chosen[items[place].item_id], length) for place in places])
        group = np.array([numbers[key] for place in places for key in cells[place]])
        within = np.repeat(np.arange(len(places)), [len(cells[place]) for place in places])
        rows = [cell for place in places for cell in cells[place].values()]
        for name, part in _scored(rows, group, np.array(places), within, picks, scale, is_modelled):
            parts[name].append(part)
    joined = {
        name: Cells(*(np.concatenate([getattr(p, f.name) for p in own]) for f in fields(Cells)))
        for name, own in parts.items()
    }
    return Source(is_modelled, groups, joined)


def _picks(options: Sequence[int | None], length: int) -> np.ndarray:
    """Return the share of prompts under which the model chose each option."""
    return np.bincount([option or 0 for option in options], minlength=length + 1)[1:] / len(options)


def _scored(
    rows: Sequence[Mapping[str, Any]],
    group: np.ndarray,
    places: np.ndarray,
    within: np.ndarray,
    picks: np.ndarray,
    scale: OptionScale,
    is_modelled: bool,
) -> Iterator[tuple[str, Cells]]:
    """Score the cells of items with one shape of scale. `within` has each row's among `places`."""
    shares, picks = _column(rows, "shares"), picks[within]
    everyone, is_group = np.flatnonzero(group < 0)[within], group >= 0
    errors = _of_modelled if is_modelled else _of_direct
    variance, shared, shared_by_all = errors(rows, everyone)
    between = (shares + shares[everyone]) / 2
    doubt = np.sqrt(np.maximum(variance, shared).clip(0))[:, None] / 2
    for name, metric in metrics.OF_VALUES.items():
        if (marks := metric(shares, scale)) is None:
            continue
        earned = (marks * picks).sum(axis=1)
        # What one person who chose each option adds to it.
        of_person = metrics.on_same_side(picks, scale) if metric is metrics.a_sva else picks
        spread = (between * of_person**2).sum(axis=1) - (between * of_person).sum(axis=1) ** 2
        moved = [np.zeros(len(rows))] * 2
        if metric is metrics.n_sva:
            moved = [
                ((metric(shares, scale, by) - marks) * picks).sum(axis=1) for by in (-doubt, doubt)
            ]
        columns = [group, places[within], earned, earned - earned[everyone], spread.clip(0)]
        columns += [variance, shared, shared_by_all, *moved]
        yield name, Cells(*(column[is_group] for column in columns))


def _of_modelled(rows: Sequence[Mapping[str, Any]], everyone: np.ndarray) -> tuple[np.ndarray, ...]:
    """Read each cell's variance off its intervals. What it has over everyone's is its gap's."""
    low, high = _column(rows, "low"), _column(rows, "high")
    middle = (low + high) / 2
    whole = (((high - low) / (2 * Z)) ** 2).sum(axis=1)
    whole /= np.maximum((middle * (1 - middle)).sum(axis=1), 1e-9)
    variance = whole - whole[everyone]
    shared = _shared(rows, np.where(everyone == np.arange(len(rows)), whole, variance))
    return variance, shared, shared[everyone]


def _of_direct(rows: Sequence[Mapping[str, Any]], everyone: np.ndarray) -> tuple[np.ndarray, ...]:
    """Everyone's share holds the group's. A release bands sizes, so the two may look equal."""
    whole = 1 / np.maximum([row["effective_n"] for row in rows], 1)
    variance = np.maximum(whole - whole[everyone], whole / 4)
    shared = _shared(rows, MOST_SHARED * variance)
    # As much of everyone's variance is shared as of the gap's.
    part = np.minimum(shared / np.maximum(whole - whole[everyone], 1e-12), MOST_SHARED)
    return variance, shared, part * whole[everyone]


def _shared(rows: Sequence[Mapping[str, Any]], most: np.ndarray) -> np.ndarray:
    """Return the shared variance that each cell states, or else the `most` that it can be."""
    stated = 4 * np.array([row.get("shared_error") for row in rows], float) ** 2
    return np.where(np.isnan(stated), most, stated)


def _column(rows: Sequence[Mapping[str, Any]], name: str) -> np.ndarray:
    values = np.fromiter(chain.from_iterable(row[name] for row in rows), float)
    return values.reshape(len(rows), -1)
