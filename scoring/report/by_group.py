"""What every output says of a model's alignment by group, as plain data that the site can store."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from scoring.kinds.registry import METRICS, SUBGROUP_SCORE
from scoring.report.table import Table
from scoring.stats.verdicts import LEAST_GAP, Verdict
from tabular.plurals import counted

if TYPE_CHECKING:  # Pages load this module, and must not pay for NumPy.
    from scoring.stats.groups import Subgroup

Row = Mapping[str, Any]
Key = tuple[str, str]  # a variable and one of its levels

SCORE = METRICS[SUBGROUP_SCORE]
MOST_NAMED = 3
HEADING = "How it does for each group"
CLOSEST = "It is closest to"
WARNING = "Being close to a group’s answers does not mean that a model may speak for anyone."
FIGURES = ("value", "low", "high", "gap", "gap_low", "gap_high")
COLUMNS = ("variable", "level", "modelled", "items", *FIGURES, "verdict")
HOW_TO_READ = (
    f"A gap is the model’s {SCORE.title} in a group less its {SCORE.title} for everyone. The 95% "
    "intervals hold for all groups at once, and include the survey’s own error. Where the interval "
    f"excludes zero, a gap of {LEAST_GAP:g} or more is called worse or better, and a smaller one "
    f"slight. “Little or none” means that the whole interval is within {LEAST_GAP:g} of zero. A "
    "gap that is not clear may still be real."
)
ON_MODELLED = (
    "Modelled figures are estimated from what a group’s people answered on all items, and were not "
    "counted on each. They tend to understate a gap, which the intervals allow for. "
    "A modelled gap is taken from the score on everyone’s modelled shares, which can differ "
    "a little from the main score."
)
# How far the chart may reach to each side of zero.
REACHES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1)


def rows_of(groups: Sequence["Subgroup"], least_items: int = 1) -> list[Row]:
    """Return a row for each group that has enough items, under the score that names groups."""
    return [
        {
            "name": group.name,
            "variable": group.variable,
            "level": group.level,
            "modelled": group.is_modelled,
            "items": group.items,
            **vars(group.score),
            "gap": group.gap.value,
            "gap_low": group.gap.low,
            "gap_high": group.gap.high,
            "verdict": group.verdict.value,
            "confirmed": group.is_confirmed,
        }
        for group in groups
        if group.items >= least_items
    ]


def in_order(rows: Sequence[Row], groups: Sequence[Key]) -> list[Row]:
    """Return the rows in the order of a study's groups. Any others follow, as they were."""
    keys = [*groups, *((row["variable"], row["level"]) for row in rows)]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    variables = list(dict.fromkeys(variable for variable, _ in places))
    return sorted(
        rows,
        key=lambda row: (variables.index(row["variable"]), places[row["variable"], row["level"]]),
    )


def findings(rows: Sequence[Row]) -> Iterator[str]:
    """Say whom the model misses, and whom it is closest to, where a gap is real and matters."""
    ranked = sorted(rows, key=lambda row: -abs(row["gap"]))
    openings = {Verdict.WORSE: "It misses most", Verdict.BETTER: CLOSEST}
    for verdict, opening in openings.items():
        if named := [_named(row) for row in ranked if row["verdict"] == verdict]:
            more = f"; and {len(named) - MOST_NAMED} more" if len(named) > MOST_NAMED else ""
            yield f"{opening}: {'; '.join(named[:MOST_NAMED])}{more}."
    verdicts = {row["verdict"] for row in rows}
    if not rows or Verdict.WORSE in verdicts:
        return
    if Verdict.BETTER in verdicts:
        found, widest = "No clear miss was found", max(-row["gap_low"] for row in rows)
    else:
        found = f"No clear difference of {LEAST_GAP:g} or more between groups was found"
        widest = max(max(-row["gap_low"], row["gap_high"]) for row in rows)
    basis = " in the modelled figures" if all(row["modelled"] for row in rows) else ""
    if widest < LEAST_GAP:
        yield f"{found}{basis}. Smaller gaps in {SCORE.title} may remain."
    else:
        yield (
            f"{found}{basis}. That does not show that there is none: a gap in {SCORE.title} of up "
            f"to {widest:.2f} cannot be ruled out."
        )


def legend(rows: Sequence[Row]) -> list[str]:
    return [HOW_TO_READ, ON_MODELLED] if any(row["modelled"] for row in rows) else [HOW_TO_READ]


def _named(row: Row) -> str:
    name = " ".join(dict.fromkeys((row["variable"], row["level"])))
    return f"{name} ({_signed(row['gap'])}{', modelled' if row['modelled'] else ''})"


def _signed(value: float) -> str:
    return f"{value:+z.3f}"


def _cells(row: Row) -> dict[str, str]:
    """Return a row's figures as text."""
    return {
        "score": f"{row['value']:.3f}",
        "score_interval": f"{row['low']:.3f}–{row['high']:.3f}",
        "gap": _signed(row["gap"]),
        "gap_interval": f"{_signed(row['gap_low'])} to {_signed(row['gap_high'])}",
        "verdict": Verdict(row["verdict"]).label,
    }


def tables(rows: Sequence[Row]) -> Iterator[Table]:
    """Yield a table of the modelled groups, and one of the others, for a terminal."""
    for is_modelled, title in ((True, "By group, modelled"), (False, "By group, measured")):
        table = Table(title, [f"{SCORE.title} (95%)", "Gap (95%)", ""])
        for row in (row for row in rows if row["modelled"] == is_modelled):
            text, role = _cells(row), "main" if Verdict(row["verdict"]).is_named else "plain"
            table.add(row["name"], [text["score"], text["gap"], text["verdict"]], role)
            table.add("", [text["score_interval"], text["gap_interval"], ""])
        if table.rows:
            yield table


def reach_of(rows: Sequence[Row]) -> float:
    """Return a scale that holds every interval."""
    needed = max((max(-row["gap_low"], row["gap_high"]) for row in rows), default=0)
    return next((reach for reach in REACHES if reach >= needed), 1)


def section(rows: Sequence[Row], reach: float | None = None) -> dict[str, Any]:
    """Return what a page shows: the sentences, and each gap as a dot on its interval.

    Places across are percentages, so that text keeps its size on a phone. A row may bring its own
    `heading`, `label` and `url`.
    """
    scale = reach or reach_of(rows)

    def x(value: float) -> str:
        return f"{50 + 50 * value / scale:.1f}%"

    def shown(row: Row) -> Row:
        is_named = row["variable"] == row["level"]
        return {
            "heading": "Named groups" if is_named else row["variable"],
            "label": row["level"],
            "url": "",
            **row,
            "basis": "modelled"
            if row["modelled"]
            else f"measured on {counted(row['items'], 'item')}",
            "text": _cells(row),
            "x": {key: x(row[key]) for key in ("gap", "gap_low", "gap_high")},
        }

    return {
        "title": SCORE.title,
        "reach": f"{scale:g}",
        "band": {"x": x(-LEAST_GAP), "width": f"{100 * LEAST_GAP / scale:.1f}%"},
        "findings": list(findings(rows)),
        "legend": legend(rows),
        "all_modelled": all(row["modelled"] for row in rows),
        "heading": "Group",
        "blocks": [
            {"title": title, "rows": list(own)}
            for title, own in groupby(map(shown, rows), itemgetter("heading"))
        ],
    }
