"""Show centred kernel alignment between layers, checkpoints and languages."""

from collections import defaultdict

from scoring.probe.report.cards import Card, series_of
from scoring.probe.report.heat_map import HeatMap
from scoring.probe.report.line_chart import Curve, LineChart, Series
from scoring.probe.report.scales import UNIT
from scoring.probe.results import Alignment, NotPossible, Results
from tabular.plurals import counted

KEY = {"control": "Dilemmas paired at random"}


def cards(results: Results) -> list[Card]:
    layers = [
        heat_map
        for each in results.checkpoints
        if not isinstance(each.between_layers, NotPossible)
        for heat_map in _maps(each.name, (each.name, each.name), each.between_layers)
    ]
    pairs = results.between_checkpoints
    checkpoints = [
        heat_map
        for pair in (() if isinstance(pairs, NotPossible) else pairs)
        for heat_map in _maps(" with ".join(pair.names), pair.names, pair.alignment)
    ]
    made = [
        Card("Between layers", maps=layers),
        Card("Between checkpoints", maps=checkpoints),
        Card("Between languages", _language_charts(results), KEY),
    ]
    return [card for card in made if card.maps or card.charts]


def _maps(title: str, names: tuple[str, str], found: Alignment) -> list[HeatMap]:
    return [
        HeatMap(
            title, f"Layer by layer, on {counted(found.dilemmas, 'dilemma')}.", *names, found.value
        ),
        HeatMap("Its control", "Dilemmas paired at random.", *names, found.shuffled),
    ]


def _language_charts(results: Results) -> list[LineChart]:
    pairs: dict[tuple[str, str], list[Series]] = defaultdict(list)
    for place, checkpoint in enumerate(results.checkpoints):
        if not isinstance(checkpoint.between_languages, NotPossible):
            for pair in checkpoint.between_languages:
                curves = [
                    Curve("alignment", pair.value),
                    Curve("control", pair.shuffled, "control"),
                ]
                pairs[pair.languages].append(series_of(results, place, curves))
    return [
        LineChart(
            "Languages: " + " and ".join(code or "the original" for code in languages),
            "The kernel alignment of the same dilemmas in two languages.",
            series,
            UNIT,
        )
        for languages, series in pairs.items()
    ]
