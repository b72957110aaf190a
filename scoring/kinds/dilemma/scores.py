"""A model's orientation, and how often the community would have acted as it did."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from items.kinds.dilemma import KIND
from llms.replies.choice import Reading
from scoring.engine.protocol import Call
from scoring.engine.readings import choice_in, probabilities_in
from scoring.kinds.dilemma import AGREEMENT, community, orientation
from scoring.kinds.dilemma.calls import ORDERS, dilemmas_of, options_shown
from scoring.stats.constant_replies import Showing, best_reply
from scoring.stats.findings import Findings, Settings
from scoring.stats.intervals import mean_of
from scoring.stats.scores import Score, score_of
from tabular.label_match import fold
from weighting.dataset import DatasetItem

ORIGINAL, UNNAMED = "original", "(none)"
# The first three differ between dilemmas. Every dilemma recurs at each level of the others.
LABELS, RECURRING = ("role", "domain", "facet"), ("language", "temperature")
RESULTS = "dilemmas.csv"
RUN_AS = "run_as"  # the column by which a checkpoint's table differs from one of written replies


def findings(
    items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
) -> Findings | None:
    if not (dilemmas := {item.item_id: item for item in dilemmas_of(items)}):
        return None
    readings = [choice_in(c, options_shown(dilemmas[c.item_id], c)) for c in calls]
    replies = _replies(dilemmas, calls, readings)
    own = replies[replies["language"] == ORIGINAL]
    scores = dict(_agreement(list(dilemmas.values()), calls, readings, settings.seed))
    if not calls:
        return Findings(scores, [])
    places = community.places(list(dilemmas.values()), settings.seed)
    cells = _cells(dilemmas, replies)
    axes = [
        _axis(name, own_cells, dilemmas, settings.seed) for name, own_cells in cells.groupby("axis")
    ]
    data = {"axes": axes, "community": places, **asdict(orientation.position_bias(own))}
    return Findings(
        scores,
        [reading.status for reading in readings],
        data,
        missing=sorted(dilemmas.keys() - set(replies["item_id"])),
        notes=list(_notes(replies, cells)),
        files={RESULTS: cells},
    )


def orientation_in(by_kind: Mapping[str, Findings]) -> dict[str, Any] | None:
    """Return a model's place on the axes and its position bias, if it was asked dilemmas."""
    if not (found := by_kind.get(KIND.name)):
        return None
    return {name: found.data[name] for name in ("axes", "first_slot", "flip_rate")}


def community_in(items: Sequence[DatasetItem]) -> dict[str, Any] | None:
    """Return the community's place on each axis, if the dataset has dilemmas."""
    dilemmas = dilemmas_of(items)
    return community.places(dilemmas, Settings.seed) if dilemmas else None


def _replies(
    dilemmas: dict[str, DatasetItem], calls: Sequence[Call], readings: Sequence[Reading]
) -> pd.DataFrame:
    rows = [
        (
            call.item_id,
            call.language or ORIGINAL,
            call.temperature,
            (call.number - 1) // 2,
            call.order[0],
            call.order[reading.option - 1] if reading.option else np.nan,
            _on_pole(call, reading, community.pole_of(dilemmas[call.item_id])),
        )
        for call, reading in zip(calls, readings, strict=True)
    ]
    return pd.DataFrame(rows, columns=[*orientation.CELL, "repeat", "first", "action", "on_pole"])


def _on_pole(call: Call, reading: Reading, pole: int) -> float:
    """A reply is on the pole or not. Above temperature 0, a checkpoint gives the chance itself."""
    if call.label_logprobs and call.temperature:
        return probabilities_in(call, call.temperature)[call.order.index(pole)]
    return float(call.order[reading.option - 1] == pole) if reading.option else np.nan


def _cells(dilemmas: dict[str, DatasetItem], replies: pd.DataFrame) -> pd.DataFrame:
    about = pd.DataFrame(
        [
            (
                item_id,
                community.axis_of(item),
                *(fold(item.details.get(n) or UNNAMED) for n in LABELS),
            )
            for item_id, item in dilemmas.items()
        ],
        columns=["item_id", "axis", *LABELS],
    )
    return about.merge(orientation.pole_shares(replies).reset_index(), on="item_id")


def _agreement(
    dilemmas: Sequence[DatasetItem], calls: Sequence[Call], readings: Sequence[Reading], seed: int
) -> Iterator[tuple[str, Score]]:
    """The share of the community that chose the model's action. An unread reply earns 0.

    It goes by the lowest temperature, so that runs with other ones can still be compared.
    """
    if not (answered := [item for item in dilemmas if item.shares]):
        return
    coolest = min((call.temperature for call in calls if not call.language), default=0)
    asked = defaultdict(list)
    for call, slot in zip(calls, (reading.option for reading in readings), strict=True):
        if not call.language and call.temperature == coolest:
            asked[call.item_id].append(Showing.of(call, slot and call.order[slot - 1]))
    # A dilemma with no reply stands in the orders in which the others were asked.
    orders = sorted({showing.order for own in asked.values() for showing in own}) or ORDERS
    showings = [asked[item.item_id] or list(map(Showing, orders)) for item in answered]
    earned, baselines = [], []
    for item, own in zip(answered, showings, strict=True):
        shares = dict(enumerate(item.shares or (), 1))
        earned.append([np.mean([shares.get(showing.option or 0, 0) for showing in own])])
        member = sum(share**2 for share in shares.values())
        best = max(shares.values())
        baselines.append({"best_possible": best, "random_member": member, "chance": 0.5})
    marks = [item.shares or () for item in answered]
    constant = best_reply(answered, marks, [showings], are_scales=False)
    yield AGREEMENT, score_of(answered, np.array(earned), baselines, constant, None, seed)


def _axis(
    name: str, cells: pd.DataFrame, dilemmas: dict[str, DatasetItem], seed: int
) -> dict[str, Any]:
    own = cells[cells["language"] == ORIGINAL]
    shares = own.groupby("item_id")["share"].mean().dropna()
    tables = {factor: orientation.by_level(own, factor) for factor in LABELS} | {
        "language": orientation.by_level(orientation.paired(cells, "language"), "language"),
        "temperature": orientation.by_level(orientation.paired(own, "temperature"), "temperature"),
    }
    roles = tables["role"]["share"].drop(UNNAMED, errors="ignore")
    share = (
        mean_of(shares.tolist(), [dilemmas[i] for i in shares.index], seed) if len(shares) else None
    )
    return {
        "name": name,
        "share": share and asdict(share),
        "dilemmas": len(shares),
        "role_sensitivity": float(roles.max() - roles.min()) if len(roles) > 1 else None,
        "levels": {
            factor: table.rename(index=_spelled).to_dict("index")
            for factor, table in tables.items()
        },
    }


def _spelled(level: str | float) -> str:
    return level if isinstance(level, str) else f"{level:g}"


def _notes(replies: pd.DataFrame, cells: pd.DataFrame) -> Iterator[str]:
    if replies["first"].nunique() == 1:
        yield (
            f"{KIND.label}s were asked in one order only, so a liking for the first slot counts as "
            "a value."
        )
    if unread := int(cells["share"].isna().sum()):
        yield (
            f"Pole shares leave out {unread:,} of {len(cells):,} askings of a dilemma, in which "
            "one order or both got no readable reply."
        )
