"""Lay out a plot of dilemmas' places along a direction against the community's shares."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.probe.report.scales import SHARES, Scale, scale_around, written
from scoring.report.table import Table


@dataclass(frozen=True)
class Scatter:
    """`points` are pairs of a place and a share. `checkpoint` sets their colour and mark."""

    title: str
    caption: str
    checkpoint: int
    points: Sequence[tuple[float, float]]

    @property
    def across(self) -> Scale:
        return scale_around(place for place, _ in self.points)

    @property
    def places(self) -> list[tuple[float, float]]:
        across = self.across
        return [(across.along(place), SHARES.down(share)) for place, share in self.points]

    @property
    def table(self) -> Table:
        table = Table(self.title, ["Place along the direction", "Share"])
        for place, share in sorted(self.points):
            table.add(written(place), [written(share, ".1%")])
        return table
