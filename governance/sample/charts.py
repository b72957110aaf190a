"""Lay out an item's figures as bars, for the pages and for the file to save.

A scale's two sides diverge from a centre line, with those who took no side counted beside them.
Other options get a bar each. Positions are percentages of the plot's width, so a chart fits any
screen while its text keeps its size.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from governance.findings.claims import claims_of
from governance.findings.totals import Cell, Form, Record, Share, Totals
from governance.releases.models import Release
from governance.sample import groups as grouping
from surveys.language.reader import Reader, Wording
from weighting.group_order import Group

# The fills of the two sides, and of a wrong answer or a bar that others are compared with.
LEFT, RIGHT, PLAIN = "left", "right", "plain"
_PALEST = 0.45
# A plot reaches at least this share, so that a small one does not look large.
_LEAST_REACH = 0.6
_BRIEF_BARS = 6
_MOST_BARS = 30


@dataclass(frozen=True)
class Series:
    """Name one cell of a chart, such as everyone, a group or a wave."""

    name: str
    totals: Totals


@dataclass(frozen=True)
class Swatch:
    """Give an option's label and its fill."""

    label: str
    fill: str
    opacity: float


@dataclass(frozen=True)
class Segment:
    x: float
    width: float
    swatch: Swatch


@dataclass(frozen=True)
class End:
    """Hold a total at the end of its bar, which lies at `tip`. Its interval is `near` to `far`."""

    percent: str
    margin: int
    tip: float
    near: float
    far: float
    is_left: bool


@dataclass(frozen=True)
class Row:
    """Hold one bar. `rest` is the share who took no side, and `spoken` says the bar in words."""

    series: Series
    segments: list[Segment]
    ends: list[End]
    spoken: str
    rest: str = ""

    @property
    def span(self) -> tuple[float, float]:
        tips = [end.tip for end in self.ends]
        return (tips[0] if len(tips) > 1 else 0), tips[-1]


@dataclass(frozen=True)
class Block:
    """Hold a row for each series: of the whole scale, or of the option that `title` names."""

    rows: list[Row]
    title: str = ""
    is_correct: bool = False


@dataclass(frozen=True)
class Chart:
    """Hold all that a template needs. `sides` names the left and the right of a diverging chart."""

    reader: Reader
    wording: Wording
    series: list[Series]
    blocks: list[Block]
    sides: tuple[str, ...] = ()
    rest: str = ""
    legend: tuple[Swatch, ...] = ()
    left_out: int = 0  # how many options have no bars, and are in the table alone
    repeated: tuple[int, ...] = ()  # the earlier releases whose figures it repeats

    @property
    def form(self) -> Form:
        return self.series[0].totals.form

    @property
    def has_modelled(self) -> bool:
        return any(each.totals.is_modelled for each in self.series)

    @property
    def notes(self) -> list[str]:
        """Return what a reader must know of its modelled and its repeated figures."""
        say, notes = self.reader.say, []
        if self.has_modelled:
            notes.append(say("chart.modelled"))
            if not self.series[0].totals.is_modelled:
                notes.append(say("chart.twice"))
        return notes + [say("chart.repeated", version=version) for version in self.repeated]

    @property
    def names_rows(self) -> bool:
        return len(self.series) > 1 or self.has_modelled

    @property
    def table(self) -> list[tuple[Series, list[tuple[str, Share]]]]:
        """Return each series with every option's percentage and share."""
        return [
            (each, [(self.reader.percent(share.value), share) for share in each.totals.options])
            for each in self.series
        ]


def chart(
    release: Release,
    record: Record,
    reader: Reader,
    groups: Sequence[Group] = (),
    waves: bool = False,
    *,
    is_listed: bool = False,
) -> Chart | None:
    """Chart everyone and then `groups`, or else each wave. Return None if there are no figures.

    A group without figures is left out. A modelled group comes with the model's own figure for
    everyone, since a gap from the measured one could be the model's doing alone.
    """
    totals = partial(claims_of(release).totals, record)
    if not (whole := totals()):
        return None
    everyone = reader.say("site.everyone")
    named: list[tuple[str, Cell]]
    if waves:
        named = [(reader.of(cell["wave"]), cell) for cell in record.get("waves") or ()]
    else:
        cells = [cell for group in groups if (cell := grouping.cell_of(record, group))]
        measured = [(everyone, record)]
        modelled: list[tuple[str, Cell]] = []
        for cell in cells:
            name = grouping.name_of((cell["variable"], cell["level"]), reader)
            (modelled if grouping.is_modelled(cell) else measured).append((name, cell))
        if modelled and not whole.is_modelled:
            modelled.insert(0, (everyone, record["modelled"][0]))
        named = measured + modelled
    series = [Series(name, found) for name, cell in named if (found := totals(cell))]
    if not series:
        return None
    repeated = {cell["figures_from"] for _, cell in named} - {release.version}
    return replace(_laid_out(record, reader, series, is_listed), repeated=tuple(sorted(repeated)))


def _laid_out(record: Record, reader: Reader, series: list[Series], is_listed: bool) -> Chart:
    """Lay out these series. Charts that are listed together share one scale, and are kept short."""
    wording, first = reader.item(record), series[0].totals
    if first.agree or first.form is Form.DILEMMA:
        return _diverging(reader, wording, series, is_listed)
    places = _options_to_draw(series, is_listed)
    reach = _reach([each.totals.options[place] for each in series for place in places], is_listed)
    blocks = []
    for place in places:
        is_correct = first.correct is not None and place in first.correct.places
        rows = []
        for each in series:
            is_base = len(series) > 1 and each is series[0]
            is_plain = not is_correct if first.correct else is_base
            swatch = Swatch("", PLAIN if is_plain else RIGHT, 1)
            share = each.totals.options[place]
            end = _end(reader, share, lambda value: round(100 * value / reach, 1))
            spoken = reader.say("chart.share", percent=end.percent, margin=end.margin)
            rows.append(Row(each, [Segment(0, end.tip, swatch)], [end], spoken))
        blocks.append(Block(rows, wording.options[place], is_correct))
    left_out = 0 if first.correct else len(wording.options) - len(places)
    return Chart(reader, wording, series, blocks, left_out=left_out)


def _options_to_draw(series: Sequence[Series], is_listed: bool) -> list[int]:
    """Return every option, or where that is too many bars, the key or the commonest."""
    first = series[0].totals
    if first.correct and len(series) > 1:
        return list(first.correct.places)
    places = list(range(len(first.options)))
    if not first.correct:
        places.sort(key=lambda place: -first.options[place].value)
        return places[: max((_BRIEF_BARS if is_listed else _MOST_BARS) // len(series), 1)]
    return places


def _diverging(reader: Reader, wording: Wording, series: list[Series], is_listed: bool) -> Chart:
    first = series[0].totals
    left, right = (share.places for share in _sides(first))
    # Each side's options go from the centre outward, whichever end the item lists first.
    outward = (left[::-1], right) if left < right else (left, right[::-1])
    swatches = {
        place: Swatch(wording.options[place], fill, _opacity(step, len(places)))
        for fill, places in zip((LEFT, RIGHT), outward, strict=True)
        for step, place in enumerate(places)
    }
    if first.form is Form.AGREEMENT:
        sides = reader.say("chart.disagree"), reader.say("chart.agree")
    else:
        sides = _side_name(reader, wording, left), _side_name(reader, wording, right)
    reach = _reach([share for each in series for share in _sides(each.totals)], is_listed)
    aside = [place for place in range(len(wording.options)) if place not in swatches]

    def row(each: Series) -> Row:
        segments, ends = [], []
        for sign, places, share in zip((-1, 1), outward, _sides(each.totals), strict=True):

            def x_of(value: float, sign: int = sign) -> float:
                return round(50 + sign * 50 * value / reach, 1)

            done = 0.0
            for place in places:
                value = each.totals.options[place].value
                start, stop = sorted((x_of(done), x_of(done + value)))
                if value:
                    segments.append(Segment(start, round(stop - start, 1), swatches[place]))
                done += value
            ends.append(_end(reader, share, x_of, is_left=sign < 0))
        spoken = "; ".join(
            f"{side}: {reader.say('chart.share', percent=end.percent, margin=end.margin)}"
            for side, end in zip(sides, ends, strict=True)
        )
        rest = sum(each.totals.options[place].value for place in aside)
        return Row(each, segments, ends, spoken, reader.percent(rest) if aside else "")

    legend = tuple(swatches[place] for place in (*outward[0][::-1], *outward[1]))
    return Chart(
        reader,
        wording,
        series,
        [Block(list(map(row, series)))],
        sides,
        _rest_name(reader, wording, first, aside),
        legend if len(legend) > 2 else (),
    )


def _sides(totals: Totals) -> tuple[Share, ...]:
    """Return the totals on the left and on the right. A dilemma's are its two actions."""
    return (totals.disagree, totals.agree) if totals.agree and totals.disagree else totals.options


def _side_name(reader: Reader, wording: Wording, places: Sequence[int]) -> str:
    first, last = wording.options[places[0]], wording.options[places[-1]]
    if len(places) == 1:
        return first
    return reader.say("chart.either" if len(places) == 2 else "chart.range", first=first, last=last)


def _rest_name(reader: Reader, wording: Wording, totals: Totals, aside: Sequence[int]) -> str:
    if len(aside) == 1 and (totals.off or totals.form is Form.SIDES):
        return wording.options[aside[0]]
    return reader.say("chart.others" if totals.off else "chart.neither") if aside else ""


def _opacity(step: int, steps: int) -> float:
    return round(_PALEST + (1 - _PALEST) * step / (steps - 1), 2) if steps > 1 else 1


def _reach(shares: Sequence[Share], is_listed: bool) -> float:
    return 1 if is_listed else max(_LEAST_REACH, *(share.high for share in shares))


def _end(
    reader: Reader, share: Share, x_of: Callable[[float], float], is_left: bool = False
) -> End:
    places = x_of(share.value), x_of(share.low), x_of(share.high)
    return End(reader.percent(share.value), share.margin, *places, is_left)
