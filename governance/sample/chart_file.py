"""Draw a chart as one SVG file that explains itself wherever it is shared.

SVG does not wrap text, so lines are broken here, by widths that err on the wide side.
"""

import re
import unicodedata
from dataclasses import dataclass, field

from django.template.loader import render_to_string

from governance.findings.totals import Record
from governance.releases.models import Release
from governance.sample import addresses
from governance.sample.charts import LEFT, PLAIN, RIGHT, Chart, Row

WIDTH, EDGE = 720, 32
_FULL = WIDTH - 2 * EDGE
_NAME, _GUTTER, _REST = 170, 64, 76
_INK, _MUTED, _WARNING = "#1d2321", "#565f5b", "#8a3b00"
_FILLS = {LEFT: "#a8540f", RIGHT: "#17695a", PLAIN: "#b4b8b5"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class _Line:
    text: str
    x: float
    y: float
    size: int
    fill: str
    anchor: str
    is_bold: bool
    is_rtl: bool


@dataclass
class _Sheet:
    """Collect what is drawn, from the top down. `y` is how far it has come."""

    y: float = EDGE - 4
    lines: list[_Line] = field(default_factory=list)
    rows: list[tuple[float, Row]] = field(default_factory=list)
    swatches: list[tuple[float, float, str, float]] = field(default_factory=list)

    def put(
        self,
        text: str,
        size: int,
        *,
        x: float = EDGE,
        width: float = _FULL,
        fill: str = _INK,
        anchor: str = "start",
        is_bold: bool = False,
    ) -> float:
        """Put wrapped text at the present height without moving on, and return its height.

        `anchor` is by the sheet's left and right, whichever way the text runs.
        """
        strong = (unicodedata.bidirectional(letter) for letter in text)
        is_rtl = next((each for each in strong if each in ("L", "R", "AL")), "L") != "L"
        if is_rtl and width == _FULL:
            x += width
        elif is_rtl:
            anchor = {"start": "end", "end": "start"}[anchor]
        lines, step = wrapped(text, width / size / (1.1 if is_bold else 1)), round(size * 1.3)
        for place, line in enumerate(lines):
            y = self.y + place * step + size
            self.lines.append(_Line(line, x, y, size, fill, anchor, is_bold, is_rtl))
        return len(lines) * step

    def write(self, text: str, size: int, fill: str = _INK, is_bold: bool = False) -> None:
        """Put a paragraph across the sheet, and move on."""
        self.y += self.put(text, size, fill=fill, is_bold=is_bold) + 4


def draw(release: Release, record: Record, chart: Chart, site: str) -> str:
    """Return the chart with its question, margins, marks and source. `site` starts its address."""
    reader, sheet, card = chart.reader, _Sheet(), release.card
    if not release.is_published:
        sheet.write(reader.say("chart.unpublished"), 14, _WARNING, is_bold=True)
    if card["simulated"]:
        sheet.write(reader.say("chart.simulated"), 14, _WARNING, is_bold=True)
    sheet.write(chart.wording.text, 22 if len(chart.wording.text) < 160 else 17, is_bold=True)
    sheet.write(reader.of(card["community"]), 14, _MUTED)
    sheet.y += 12
    left = EDGE + _NAME * chart.names_rows + _GUTTER * bool(chart.sides)
    width = WIDTH - EDGE - _GUTTER - _REST * bool(chart.rest) - left
    _draw_bars(sheet, chart, left + width / 2, width / 2 + _GUTTER - 8)
    sheet.y += 16
    rule = sheet.y - 8
    source = {"name": reader.of(card["name"]), "date": reader.date(card["date"])}
    notes = [
        chart.left_out and reader.say("chart.left_out", count=chart.left_out),
        reader.say("chart.margins"),
        " ".join(chart.notes) or None,
        reader.say("chart.source", version=release.version, **source),
        release.is_published and site + reader.keep(addresses.item(release, record["item_id"])),
    ]
    for note in notes:
        if isinstance(note, str):
            sheet.write(note, 12, _MUTED)
    context = {
        "chart": chart,
        "sheet": sheet,
        "size": (WIDTH, round(sheet.y + EDGE - 12)),
        "edges": (EDGE, WIDTH - EDGE),
        "plot": (left, width),
        "rule": rule,
        "fills": _FILLS,
        "ink": _INK,
        "muted": _MUTED,
    }
    return _NOT_XML.sub("", render_to_string("governance/sample/chart.svg", context))


def wrapped(text: str, ems: float) -> list[str]:
    """Break text into lines of about `ems` at most, within a word only if it is longer."""
    lines = [""]
    for word in text.split():
        if _ems(joined := f"{lines[-1]} {word}".lstrip()) <= ems:
            lines[-1] = joined
            continue
        if lines[-1]:
            lines.append("")
        for letter in word:
            if lines[-1] and _ems(lines[-1] + letter) > ems:
                lines.append("")
            lines[-1] += letter
    return lines


def _ems(text: str) -> float:
    def of(letter: str) -> float:
        if unicodedata.category(letter) in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(letter) in ("W", "F") or letter in "MW@%—":
            return 1
        if letter in " .,:;'’/ijlft":
            return 0.3
        return 0.84 if letter in "mw" else 0.74 if letter.isupper() or letter > "\u036f" else 0.56

    return sum(map(of, text))


def _draw_bars(sheet: _Sheet, chart: Chart, centre: float, half: float) -> None:
    reader, right = chart.reader, WIDTH - EDGE
    if chart.sides:
        ends = ((centre - 8, "end", LEFT), (centre + 8, "start", RIGHT))
        heights = [
            sheet.put(side, 14, x=x, width=half, fill=_FILLS[fill], anchor=anchor, is_bold=True)
            for side, (x, anchor, fill) in zip(chart.sides, ends, strict=True)
        ]
        rest = sheet.put(chart.rest, 13, x=right, width=_REST, fill=_MUTED, anchor="end")
        sheet.y += max(*heights, rest) + 6
    for block in chart.blocks:
        if block.title:
            mark = f" ({reader.say('chart.correct')})" if block.is_correct else ""
            sheet.write(block.title + mark, 14, is_bold=block.is_correct or chart.names_rows)
            sheet.y -= 4
        for row in block.rows:
            sheet.rows.append((sheet.y, row))
            sheet.y += 6
            name = row.series.name if chart.names_rows else ""
            if row.series.totals.is_modelled:
                name += f" ({reader.say('site.modelled')})"
            sheet.put(row.rest, 14, x=right, width=_REST, fill=_MUTED, anchor="end")
            sheet.y += max(sheet.put(name, 14, width=_NAME), 26) + 2
    x: float = EDGE
    sheet.y += 8
    for swatch in chart.legend:
        needs = 12 * _ems(swatch.label) + 30
        if x > EDGE and x + needs > right:
            x, sheet.y = EDGE, sheet.y + 18
        sheet.swatches.append((round(x), sheet.y + 2, _FILLS[swatch.fill], swatch.opacity))
        sheet.y += sheet.put(swatch.label, 12, x=round(x) + 16, width=_FULL - 16, fill=_MUTED) - 16
        x += needs
    sheet.y += 22 if chart.legend else 0
