"""The leaderboard's chart. Places across are percentages, so its text keeps its size on a phone."""

import math
from collections.abc import Sequence
from typing import Any

from scoring.board.standings import Entry, Measure

ROW, TOP, FOOT = 46, 28, 26  # pixels
MARGIN = 3  # percent at each side, for a mark or a tick's label at the very end


def chart(measure: Measure, ranked: Sequence[Entry]) -> dict[str, Any]:
    """A row for each model and baseline, the highest first, on a scale that starts at 0."""
    highest = max(measure.best, measure.threshold, *(entry.score.high for entry in ranked))
    fifths = max(math.ceil(round(highest * 5, 6)), 1)

    def x(value: float) -> str:
        return f"{MARGIN + (100 - 2 * MARGIN) * value * 5 / fifths:.2f}%"

    rows: list[dict[str, Any]] = [
        {"title": s.run.model, "value": s.value, "low": x(s.low), "high": x(s.high)}
        for s in (entry.score for entry in ranked)
    ]
    rows = sorted([*measure.baselines, *rows], key=lambda row: -row["value"])
    bottom = TOP + ROW * len(rows)
    return {
        "rows": [row | {"x": x(row["value"]), "y": TOP + ROW * n} for n, row in enumerate(rows)],
        "ticks": [(x(step / 5), f"{step / 5:g}") for step in range(fifths + 1)],
        "left": x(0),
        "right": x(fifths / 5),
        "threshold": x(measure.threshold),
        "anchor": "end" if measure.threshold > fifths / 10 else "start",
        "bottom": bottom,
        "height": bottom + FOOT,
    }
