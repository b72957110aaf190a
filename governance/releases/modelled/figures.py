"""Hold released modelled figures, which are whole percentages, and keep them for the ledger."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from governance.releases.disclosure import Key
from weighting.dataset import ALL
from weighting.estimation.modelled.shares import Figures

ALL_PEOPLE: Key = (ALL, ALL)


@dataclass(frozen=True)
class Modelled:
    """Hold one item's figures, which the release numbered `source` worked out.

    `groups` has each group's shared error, and begins with everyone. `percents` is groups × (share,
    low, high) × options.
    """

    source: int
    groups: Mapping[Key, float]
    percents: np.ndarray

    def within(self, variables: Collection[str]) -> "Modelled":
        """Return the figures of everyone, and of the groups whose variable is among `variables`."""
        is_kept = [group == ALL_PEOPLE or group[0] in variables for group in self.groups]
        if all(is_kept):
            return self
        groups = dict(compress(self.groups.items(), is_kept))
        return replace(self, groups=groups, percents=self.percents[is_kept])

    def cells(self) -> list[dict[str, Any]]:
        """Return the figures as a dataset lists them."""
        return [
            {
                "variable": variable,
                "level": level,
                "shares": shares,
                "low": low,
                "high": high,
                "shared_error": error,
                "figures_from": self.source,
            }
            for ((variable, level), error), (shares, low, high) in zip(
                self.groups.items(), (self.percents / 100).tolist(), strict=True
            )
        ]


def rounded(figures: Figures) -> np.ndarray:
    """Return shares to the nearest percent, and intervals rounded outward."""
    percents = 100 * np.nan_to_num([figures.share, figures.low, figures.high])
    return np.array([percents[0].round(), np.floor(percents[1]), np.ceil(percents[2])], np.uint8)


def save(by_key: Mapping[str, Modelled], path: Path) -> None:
    """Write the figures that one release worked out, by the key of each item's wording."""
    blocks = [each.percents for each in by_key.values()]
    groups = next(iter(by_key.values())).groups
    np.savez_compressed(
        path,
        keys=list(by_key),
        groups=list(groups),
        errors=list(groups.values()),
        ends=np.cumsum([block.shape[2] for block in blocks]),
        percents=np.concatenate(blocks, axis=2),
    )


def load(path: Path, source: int) -> dict[str, Modelled]:
    """Read what `save` wrote. A release that worked out no modelled figure has no such file."""
    if not path.exists():
        return {}
    with np.load(path) as stored:
        names = map(tuple, stored["groups"].tolist())
        groups = dict(zip(names, stored["errors"].tolist(), strict=True))
        blocks = np.split(stored["percents"], stored["ends"][:-1], axis=2)
        return {
            key: Modelled(source, groups, block)
            for key, block in zip(stored["keys"].tolist(), blocks, strict=True)
        }
