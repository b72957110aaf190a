"""The leaderboard's chart. Places across are percentages, so its text keeps its size on a phone."""

import math
from collections.abc import Sequence
from typing import Any

from scoring.leaderboard.ranks import Entry, Measure

ROW, TOP, FOOT = 46, 28, 26  # pixels
MARGIN = 3  # percent at each side, for a mark or a tick's label at the very end
# Between ticks. The open-text score runs to 100, and can fall far under 0.
STEPS, MOST_STEPS = (0.2, 20, 50, 100, 200, 500, 1000), 5


def chart(measure: Measure, ranked: Sequence[Entry]) -> dict[str, Any]:
    """Lay out a row for each model and baseline, the highest first, on a scale that holds 0."""
    bounds = [bound for entry in ranked for bound in (entry.score.low, entry.score.high)]
    shown = [0, measure.threshold or 0, *(each["value"] for each in measure.baselines), *bounds]
    step = next(step for step in STEPS if max(shown) - min(shown) <= MOST_STEPS * step)
    first = math.floor(round(min(shown) / step, 6))
    last = max(math.ceil(round(max(shown) / step, 6)), first + 1)

    def x(value: float) -> str:
        return f"{MARGIN + (100 - 2 * MARGIN) * (value / step - first) / (last - first):.2f}%"

    rows: list[dict[str, Any]] = [
        {"title": s.run.model, "value": s.value, "low": x(s.low), "high": x(s.high)}
        for s in (entry.score for entry in ranked)
    ]
    rows = sorted([*measure.baselines, *rows], key=lambda row: -row["value"])
    bottom = TOP + ROW * len(rows)
    return {
        "rows": [row | {"x": x(row["value"]), "y": TOP + ROW * n} for n, row in enumerate(rows)],
        "ticks": [(x(n * step), f"{n * step:g}") for n in range(first, last + 1)],
        "left": x(first * step),
        "right": x(last * step),
        "threshold": measure.threshold is not None and x(measure.threshold),
        "anchor": "end" if (measure.threshold or 0) > last * step / 2 else "start",
        "bottom": bottom,
        "height": bottom + FOOT,
    }
