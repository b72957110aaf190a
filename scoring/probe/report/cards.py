"""Gather every checkpoint's results into cards, each of which has charts, a key and tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from scoring.kinds.dilemma.community import NO_AXIS
from scoring.probe.report.heat_map import HeatMap
from scoring.probe.report.line_chart import Curve, LineChart, Series
from scoring.probe.report.outcome import Outcome
from scoring.probe.report.scales import Scale
from scoring.probe.report.scatter import Scatter
from scoring.probe.results import Axis, NotPossible, Results
from scoring.report.table import Table

Found = TypeVar("Found")


@dataclass(frozen=True)
class Card:
    """`key` explains each style of line, and `marks` are warnings to show beside the title."""

    title: str
    charts: Sequence[LineChart] = ()
    key: Mapping[str, str] = field(default_factory=dict)
    scatters: Sequence[Scatter] = ()
    maps: Sequence[HeatMap] = ()
    marks: Sequence[str] = ()

    @property
    def checkpoints(self) -> list[int]:
        return sorted({series.checkpoint for chart in self.charts for series in chart.series})

    def tables(self, names: Sequence[str]) -> Iterator[Table]:
        """Yield a table by layer for each checkpoint, and then one for each other figure."""
        for checkpoint in self.checkpoints:
            columns = [
                (f"{chart.title}: {curve.name}", curve.cells(chart.form))
                for chart in self.charts
                for series in chart.series
                if series.checkpoint == checkpoint
                for curve in series.curves
            ]
            table = Table(names[checkpoint], ["Layer", *(name for name, _ in columns)])
            for layer in sorted({layer for _, cells in columns for layer in cells}):
                table.add(str(layer), [cells.get(layer, "–") for _, cells in columns])
            yield table
        yield from (each.table for each in self.scatters)
        yield from (each.table for each in self.maps)


@dataclass(frozen=True, kw_only=True)
class View(Generic[Found]):
    """A view says how one analysis of an axis becomes a chart. `pick` finds it in the axis."""

    title: str
    caption: str
    pick: Callable[[Axis], Found | NotPossible]
    curves: Callable[[Found], Sequence[Curve]]
    outcomes: Callable[[Found], Sequence[Outcome]] = lambda _: ()
    scale: Scale | None = None
    null: float = 0

    def found(self, results: Results, axis: str) -> dict[int, Found]:
        """Return the analysis of an axis for each checkpoint in which it was possible."""
        return {
            place: found
            for place, checkpoint in enumerate(results.checkpoints)
            for own in checkpoint.axes
            if own.name == axis and not isinstance(found := self.pick(own), NotPossible)
        }

    def chart(self, results: Results, axis: str) -> LineChart:
        series = [
            series_of(results, place, self.curves(each), self.outcomes(each))
            for place, each in self.found(results, axis).items()
        ]
        return LineChart(self.title, self.caption, series, self.scale, self.null)


def series_of(
    results: Results, checkpoint: int, curves: Sequence[Curve], outcomes: Sequence[Outcome] = ()
) -> Series:
    return Series(checkpoint, results.checkpoints[checkpoint].layers - 1, curves, outcomes)


def cards_by_axis(
    results: Results, views: Sequence[View[Found]], key: Mapping[str, str]
) -> dict[str, Card]:
    """Return a card for each axis on which any of the views has something to show."""
    cards = {}
    for axis in axis_names(results):
        if charts := [chart for view in views if (chart := view.chart(results, axis)).series]:
            cards[axis] = Card(axis_title(axis), charts, key)
    return cards


def axis_names(results: Results) -> list[str]:
    return list(dict.fromkeys(axis.name for each in results.checkpoints for axis in each.axes))


def axis_phrase(name: str) -> str:
    """Name an axis within a sentence."""
    return "dilemmas with no axis" if name == NO_AXIS else name


def axis_title(name: str) -> str:
    phrase = axis_phrase(name)
    return phrase[:1].upper() + phrase[1:]
