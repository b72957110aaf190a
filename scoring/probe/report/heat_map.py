"""Lay out a heat map of kernel alignment between the layers of one or two checkpoints."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from scoring.probe.report.scales import Tick, round_layers, written
from scoring.probe.results import ByLayer
from scoring.report.table import Table

SHADES = 10


@dataclass(frozen=True)
class HeatMap:
    """`cells` holds a row for each layer of `up`, and in it a figure for each layer of `across`.

    The figures run from 0 to 1. Layer 0 of both stands at the bottom left.
    """

    title: str
    caption: str
    up: str
    across: str
    cells: Sequence[ByLayer]

    @property
    def size(self) -> tuple[int, int]:
        """Return the numbers of columns and of rows."""
        return len(self.cells[0]), len(self.cells)

    @property
    def paths(self) -> dict[int, str]:
        """Return one SVG path for each shade, which keeps the map of a deep model small."""
        paths: dict[int, str] = defaultdict(str)
        for top, row in enumerate(reversed(self.cells)):
            left = 0
            for shade, run in groupby(row, _shade):
                width = len(list(run))
                if shade is not None:
                    paths[shade] += f"M{left},{top}h{width}v1h-{width}z"
                left += width
        return dict(paths)

    @staticmethod
    def ticks(layers: int) -> list[Tick]:
        """Return round layers, each with how far along the middle of its cell stands."""
        return [
            (round(100 * (layer + 0.5) / layers, 1), str(layer))
            for layer in round_layers(layers - 1, 4)
        ]

    @property
    def table(self) -> Table:
        title = f"{self.title}. Rows are layers of {self.up}, and columns of {self.across}"
        table = Table(title, ["Layer", *map(str, range(self.size[0]))])
        for layer, row in enumerate(self.cells):
            table.add(str(layer), [written(value) for value in row])
        return table


def _shade(value: float | None) -> int | None:
    return None if value is None else min(max(int(value * SHADES), 0), SHADES - 1)
