"""Lay out a chart of figures by layer, on which checkpoints of any depth share one axis."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from scoring.probe.report.outcome import Outcome
from scoring.probe.report.scales import SHARES, Scale, Tick, round_layers, scale_around, written
from scoring.probe.results import Band, ByLayer

Place = tuple[float, float]
Role = Literal["result", "control", "ceiling", "words"]

MOST_MARKS = 8


@dataclass(frozen=True)
class Curve:
    """A curve is a figure at each layer, with or without a range around it.

    `name` heads its column in the table. `layers` lists the layers that the figures belong to, if
    those are not all of them. A figure of None leaves a gap.
    """

    name: str
    figures: Band | ByLayer
    role: Role = "result"
    layers: Sequence[int] = ()

    @property
    def band(self) -> Band:
        return self.figures if isinstance(self.figures, Band) else Band(self.figures, (), ())

    @property
    def at(self) -> Sequence[int]:
        return self.layers or range(len(self.band.value))

    def cells(self, form: str) -> dict[int, str]:
        """Return the curve's column of a table, by layer."""
        band = self.band
        cells = [written(value, form) for value in band.value]
        for row, (low, high) in enumerate(zip(band.low, band.high, strict=True)):
            if low is not None and high is not None:
                cells[row] += f" ({written(low, form)} to {written(high, form)})"
        return dict(zip(self.at, cells, strict=True))


@dataclass(frozen=True)
class Series:
    """A series is what one checkpoint adds to a chart.

    `checkpoint` is its place in the report, which sets its colour and mark.
    """

    checkpoint: int
    last_layer: int
    curves: Sequence[Curve]
    outcomes: Sequence[Outcome] = ()


@dataclass(frozen=True)
class Drawn:
    """A curve as SVG has a line, a band, and places for its marks."""

    checkpoint: int
    role: Role
    line: str
    band: str
    marks: list[Place]


@dataclass(frozen=True)
class LineChart:
    """A chart with no `fixed_scale` takes one that fits. `null` is the level of no effect."""

    title: str
    caption: str
    series: Sequence[Series]
    fixed_scale: Scale | None = None
    null: float = 0

    @property
    def scale(self) -> Scale:
        bands = (curve.band for series in self.series for curve in series.curves)
        figures = (each for band in bands for each in (*band.value, *band.low, *band.high))
        return self.fixed_scale or scale_around(figures)

    @property
    def form(self) -> str:
        """Return the format of the chart's figures in a table."""
        if self.fixed_scale == SHARES:
            return ".1%"
        return ".4f" if self.scale.step < 0.05 else ".3f"

    @property
    def is_by_depth(self) -> bool:
        """Tell whether the checkpoints differ in depth, so that layers cannot label the axis."""
        return len({series.last_layer for series in self.series}) > 1

    @property
    def across(self) -> list[Tick]:
        if self.is_by_depth:
            return SHARES.ticks
        last = self.series[0].last_layer
        return [(_across(layer, last), str(layer)) for layer in round_layers(last, 7)]

    @property
    def drawn(self) -> list[Drawn]:
        """Return the curves in the order of painting, which puts the results in front."""
        scale = self.scale
        drawn = (_draw(series, curve, scale) for series in self.series for curve in series.curves)
        return sorted(drawn, key=lambda each: each.role == "result")


def _draw(series: Series, curve: Curve, scale: Scale) -> Drawn:
    def runs(figures: ByLayer) -> Iterator[list[Place]]:
        """Yield the places of each unbroken run of layers that have a figure."""
        places = (
            None if value is None else (_across(layer, series.last_layer), scale.down(value))
            for layer, value in zip(curve.at, figures, strict=False)
        )
        for has_figures, run in groupby(places, bool):
            if has_figures:
                yield [place for place in run if place]

    band = curve.band
    lines = list(runs(band.value))
    edges = zip(runs(band.high), runs(band.low), strict=True)
    every = math.ceil(len(band.value) / MOST_MARKS)
    return Drawn(
        series.checkpoint,
        curve.role,
        "".join(_path(line) for line in lines),
        "".join(f"{_path(high + low[::-1])}z" for high, low in edges),
        # A run of one layer has no line, so each run gets at least one mark.
        [place for line in lines for place in line[::-every] if curve.role == "result"],
    )


def _across(layer: int, last: int) -> float:
    return round(100 * layer / max(last, 1), 1)


def _path(places: Sequence[Place]) -> str:
    return "M" + " ".join(f"{x:g},{y:g}" for x, y in places)
