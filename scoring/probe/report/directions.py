"""Show how well the directions of different roles, domains, languages and axes agree."""

from collections import defaultdict
from typing import get_args

from scoring.probe.report.cards import Card, View, axis_phrase, axis_title, cards_by_axis, series_of
from scoring.probe.report.line_chart import Curve, LineChart, Series
from scoring.probe.report.outcome import Outcome
from scoring.probe.report.scales import written
from scoring.probe.results import Agreement, AxisPair, Factor, NotPossible, Results

KEY = {
    "control": "Shuffled poles, with 95% of the shuffles",
    "ceiling": "A direction’s agreement with itself",
}


def outcome(agreement: Agreement) -> Outcome:
    figure = f"a cosine of {written(agreement.cosine[agreement.verdict.layer])}"
    return Outcome(agreement.verdict, "the shuffles", figure)


def _curves(found: Agreement | AxisPair) -> list[Curve]:
    return [
        Curve("cosine", found.cosine),
        Curve("shuffled poles", found.shuffled, "control"),
        Curve("with itself", found.ceiling, "ceiling"),
    ]


def _view(factor: Factor) -> View[Agreement]:
    return View(
        title=f"Across {factor}s",
        caption=f"The mean cosine between the directions that different {factor}s give.",
        pick=lambda axis: axis.across[factor],
        curves=_curves,
        outcomes=lambda agreement: [outcome(agreement)],
    )


VIEWS = {factor: _view(factor) for factor in get_args(Factor)}


def cards(results: Results) -> list[Card]:
    own = list(cards_by_axis(results, list(VIEWS.values()), KEY).values())
    pairs: dict[tuple[str, str], list[Series]] = defaultdict(list)
    for place, checkpoint in enumerate(results.checkpoints):
        if not isinstance(checkpoint.between_axes, NotPossible):
            for pair in checkpoint.between_axes:
                pairs[pair.axes].append(series_of(results, place, _curves(pair)))
    caption = "The cosine between the two axes’ directions. It describes, and is not tested."
    charts = [
        LineChart(f"{axis_title(first)} with {axis_phrase(second)}", caption, series)
        for (first, second), series in pairs.items()
    ]
    return [*own, Card("Between axes", charts, KEY)] if charts else own
