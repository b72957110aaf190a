"""Put a run's changes between waves into words and charts, for its report and its page."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabular.plurals import counted

if TYPE_CHECKING:
    from weighting.estimation.changes import Change
    from weighting.result import Weighing

# Of the real changes, and of the others, between each two waves. `changes.csv` has them all.
MOST_LISTED = 50
_STORED = "changes.json"


@dataclass(frozen=True)
class Row:
    """Hold one item's change as it is shown.

    `marks` place the interval's ends and the change between them on the chart, as percentages of
    its width. No change is at 50%.
    """

    item_id: str
    text: str
    figures: str
    change: str
    interval: str
    marks: dict[str, str]


@dataclass(frozen=True)
class Finding:
    """Hold what changed from one wave to another. `real` and `others` may be cut short."""

    title: str
    sentence: str
    real: list[Row]
    others: list[Row]
    unlisted: int


def findings_of(run: "Weighing") -> list[Finding]:
    """Return a finding for each two waves that were compared, the most recent first."""
    changes = run.by_wave.changes if run.by_wave else []
    ordered = sorted(changes, key=lambda each: (each.later, each.earlier), reverse=True)
    return [_finding(run, change) for change in ordered]


def save(findings: list[Finding], folder: Path) -> None:
    """Keep a stored run's findings in its folder, with which they are deleted."""
    (folder / _STORED).write_text(json.dumps(list(map(asdict, findings))))


def load(folder: Path) -> list[dict[str, Any]]:
    """Return the fields of a stored run's findings, or none if it has no waves."""
    path = folder / _STORED
    return json.loads(path.read_bytes()) if path.exists() else []


def _finding(run: "Weighing", change: "Change") -> Finding:
    import numpy as np  # Every web process loads this module, and only the worker needs NumPy.

    assert run.by_wave
    found, ranges = change.mean, run.by_wave.ranges
    tested = np.flatnonzero(~np.isnan(change.q))
    largest_first = tested[np.argsort(-np.abs(found.difference / ranges)[tested], kind="stable")]
    real = largest_first[change.is_real[largest_first]]
    others = largest_first[~change.is_real[largest_first]]
    listed = np.concatenate([real[:MOST_LISTED], others[:MOST_LISTED]])
    # Items on different scales share one chart, as parts of their scale's range.
    reach = (np.maximum(-found.low, found.high) / ranges).clip(max=1)[listed].max(initial=1e-9)
    rows = [_row(run, change, place, 1.05 * reach * ranges[place]) for place in listed.tolist()]
    count, waves = min(len(real), MOST_LISTED), run.by_wave.waves
    return Finding(
        title=f"From {waves[change.earlier].name} to {waves[change.later].name}",
        sentence=_sentence(len(real), len(tested)),
        real=rows[:count],
        others=rows[count:],
        unlisted=len(tested) - len(rows),
    )


def _sentence(real: int, tested: int) -> str:
    if not tested:
        return "No item with a mean has enough answers in both waves to be compared."
    compared = f"Of {counted(tested, 'item')} compared"
    if real:
        return f"{compared}, {real:,} changed by more than chance explains."
    return f"{compared}, none changed by more than chance explains. Small changes can go unseen."


def _row(run: "Weighing", change: "Change", place: int, reach: float) -> Row:
    from weighting.dataset import heading
    from weighting.estimation.scores import Measure, counted_action
    from weighting.report.means import named_ends

    assert run.responses
    assert run.by_wave
    item, scale = run.responses.items[place], run.by_wave.scales[place]
    mean, agree = change.mean, change.agree
    assert scale
    before, after = mean.other_mean[place], mean.mean[place]
    ends = {"low": mean.low[place], "change": mean.difference[place], "high": mean.high[place]}
    if scale.measure is Measure.SCALE:
        figures = (
            f"Mean {before:.2f} to {after:.2f}, {named_ends(scale)}. "
            f"Agreeing: {agree.other_mean[place]:.0%} to {agree.mean[place]:.0%}."
        )
        shown, unit = {name: f"{end:+.2f}" for name, end in ends.items()}, ""
    else:
        is_keyed = scale.measure is Measure.CORRECT
        whose = "Correct" if is_keyed else f"Choosing {counted_action(item, scale)}"
        figures = f"{whose}: {before:.0%} to {after:.0%}."
        shown, unit = {name: f"{100 * end:+.1f}" for name, end in ends.items()}, " points"
    return Row(
        item_id=item.item_id,
        text=heading(item.text, item.details) or item.item_id,
        figures=figures,
        change=f"{shown['change']}{unit}".replace("-", "−"),
        interval=f"{shown['low']} to {shown['high']}".replace("-", "−"),
        marks={name: f"{min(max(0.5 + end / reach / 2, 0), 1):.1%}" for name, end in ends.items()},
    )
