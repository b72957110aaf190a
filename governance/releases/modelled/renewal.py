"""Decide whether an item's answers have changed enough for the model to be fitted to them again.

Every modelled figure holds the item's unweighted shares. So people count by head here, and against
every earlier release, whatever its weighting was.
"""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from governance.releases.differences import LEAST_CHANGE, is_spread, unexplained
from governance.releases.disclosure import EVERYONE, NEGLIGIBLE, Earlier


class Change(Enum):
    NONE = auto()  # The very same people gave the same answers for an earlier release.
    FEW = auto()
    ENOUGH = auto()


def change_of(shares: Sequence[float], history: Sequence[Earlier]) -> Change:
    """Compare those who answered an item now, whose rounded `shares` these are, with the past.

    Whoever has gone is taken to be among the newcomers, since they may be back under another id.
    """
    known, is_same = [], False
    for past in history:
        cell = past.cells.get(EVERYONE)
        if not cell or cell.source != past.version:
            continue
        were_there = past.members[EVERYONE].copy()
        gone = max(cell.n - int(were_there.sum()), 0)
        if not gone and were_there.all():
            if past.is_alike and cell.figures["shares"] != shares:
                return Change.FEW
            is_same = True
            continue
        back = np.flatnonzero(past.newcomers)[:gone]
        were_there[back] = True
        if (~were_there).sum() + gone - len(back) < LEAST_CHANGE:
            return Change.FEW
        known.append((were_there, gone - len(back)))
    if len(known) > 1 and not _stands_apart(known):
        return Change.FEW
    return Change.NONE if is_same else Change.ENOUGH


def _stands_apart(known: Sequence[tuple[np.ndarray, int]]) -> bool:
    """Tell whether ten people or none are left by the best combination of earlier releases.

    Each is given as the present people who were in it, and the number who have gone for certain.
    """
    places = np.arange(max(gone for _, gone in known))
    rows = np.array([np.append(were_there, places < gone) for were_there, gone in known], float)
    left = unexplained(np.append(np.ones(len(known[0][0])), np.zeros(len(places))), rows)
    return bool(np.abs(left).max() < NEGLIGIBLE) or is_spread(left)
