"""Lay out one item's finding, with its charts, as one reader may see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from items.scales import AGREE, DISAGREE, OptionScale, option_scale
from studies.access import StaffRequest
from studies.models import Study
from surveys.assignment.dif_audit import ENOUGH_ANSWERS
from surveys.dashboard.cells import rounded
from tabular.smallest_cell import SMALLEST_CELL
from weighting import access
from weighting.analysis.evidence import Evidence, Interval
from weighting.analysis.flags import EXPECTED
from weighting.analysis.models import Analysis, Finding
from weighting.report.diverging_bars import spans

UNDERSTOOD = {"clearly": "Clearly", "roughly": "Roughly", "cannot": "Cannot answer"}
DELTA_AXIS = 6
TONES = {DISAGREE: "disagree", AGREE: "agree", 0: "neutral", None: "neutral"}


@dataclass(frozen=True)
class Mark:
    """Place a value and its interval on an axis."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Segment:
    start: float
    length: float
    side: str


def mark(found: Interval, least: float = 0, most: float = 1) -> Mark:
    """Place an interval on an axis, in percent of its length.

    What lies beyond the axis is drawn at its end.
    """
    places = (found["value"], found["low"], found["high"])
    return Mark(*(round(100 * min(max((x - least) / (most - least), 0), 1), 1) for x in places))


def segments(shares: Sequence[float], scale: OptionScale) -> list[Segment]:
    """Return the diverging bars of the options on a scale, in percent of the chart's width."""
    if not scale.is_ordered:
        return []
    sides = [scale.sides[place] for place in scale.points]
    bars = spans([shares[place] for place in scale.points], sides)
    return [
        Segment(round(100 * start, 1), round(100 * length, 1), TONES[side])
        for side, (start, length) in zip(sides, bars, strict=True)
    ]


@dataclass(frozen=True)
class Sight:
    """Say what a reader may see.

    `floor` is the fewest people on whom a figure may rest. Above 0, counts are rounded too.
    """

    floor: int

    @classmethod
    def of(cls, request: StaffRequest) -> "Sight":
        sees_rows = access.SEE_SMALL_CELLS.admits(request.roles) and not request.study.is_forgotten
        return cls(0 if sees_rows else SMALLEST_CELL)

    def analyses(self, study: Study) -> QuerySet[Analysis]:
        """Return the one analysis of each wave that this reader is shown."""
        ready, is_exact = study.item_analyses.filter(is_ready=True), Q(detail=Analysis.Detail.EXACT)
        if self.floor:
            return ready.exclude(is_exact)
        return ready.filter(is_exact | ~Exists(ready.filter(is_exact, wave=OuterRef("wave"))))

    def sees(self, people: int) -> bool:
        return people >= self.floor

    def count(self, people: int) -> str:
        if not self.sees(people):
            return f"under {self.floor}"
        return f"{rounded(people) if self.floor else people:,}"


def shown(finding: Finding, sight: Sight) -> dict[str, Any]:
    """Return the figures of a finding that this reader may see.

    The page gets nothing else of the evidence, so a template cannot show a hidden cell.
    """
    evidence: Evidence = finding.evidence
    has_answers = evidence["answers"] and sight.sees(evidence["answers"])
    return {
        "smallest_cell": SMALLEST_CELL,
        "enough_answers": ENOUGH_ANSWERS,
        "counts": {
            "Asked": sight.count(evidence["asked"]),
            "Answers": sight.count(evidence["answers"]),
        },
        "skipped": _share("", evidence["skipped"]) if sight.sees(evidence["asked"]) else None,
        "understood": [
            _share(label, evidence["comprehension"][name])
            for name, label in UNDERSTOOD.items()
            if evidence["rated"] and sight.sees(evidence["rated"])
        ],
        "comparisons": [
            {
                **each,
                "sizes": f"{sight.count(each['n_focal'])} and {sight.count(each['n_reference'])}",
                "mark": each["delta"] and mark(each["delta"], -DELTA_AXIS, DELTA_AXIS),
            }
            for each in sorted(evidence["comparisons"], key=lambda each: not each["flagged"])
        ],
        **(_answers(finding, sight) if has_answers else {}),
    }


def _answers(finding: Finding, sight: Sight) -> dict[str, Any]:
    evidence: Evidence = finding.evidence
    revision, options = finding.revision, evidence["options"]
    key, scale = revision.answer, option_scale(revision)
    rows = [
        {
            **_share(label, option["share"]),
            "ability": option["ability"] if sight.sees(option["count"]) else None,
            "is_key": place + 1 == key,
            "tone": ("key" if place + 1 == key else "neutral")
            if key
            else TONES[scale.sides[place]],
        }
        for place, (label, option) in enumerate(zip(revision.options, options, strict=True))
    ]
    if not key:
        bars = segments([round(option["share"]["value"], 2) for option in options], scale)
        return {"options": rows, "scale": bars, "polarisation": evidence["polarisation"]}
    expected = [round(100 * share) for share in EXPECTED.get(revision.difficulty, ())]
    return {
        "options": rows,
        "right": rows[key - 1],
        "expected": expected and Segment(expected[0], expected[1] - expected[0], ""),
        "discrimination": evidence["discrimination"],
    }


def _share(label: str, share: Interval) -> dict[str, Any]:
    """In whole percent, in the chart too: every digit would give away the exact counts."""
    percents = (round(100 * x) for x in (share["value"], share["low"], share["high"]))
    return {"label": label, "percent": Mark(*percents)}
