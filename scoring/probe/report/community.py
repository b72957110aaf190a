"""Show whether dilemmas' places along the direction follow the community's shares."""

from collections.abc import Collection
from dataclasses import replace

from scoring.probe.report.cards import Card, View, cards_by_axis
from scoring.probe.report.line_chart import Curve
from scoring.probe.report.outcome import Outcome
from scoring.probe.report.scales import SIGNED_UNIT, written
from scoring.probe.report.scatter import Scatter
from scoring.probe.results import Community, Results

KEY = {
    "control": "Shares shuffled within domains, with 95% of the shuffles",
    "uncertainty": "95% intervals",
}


def marks(sources: Collection[Community | Results]) -> list[str]:
    """Return the words that mark shares which are not simply real people's answers."""
    flags = {
        "simulated": any(each.simulated for each in sources),
        "modelled": any(each.modelled for each in sources),
    }
    return [word for word, applies in flags.items() if applies]


def shares(sources: Collection[Community | Results]) -> str:
    """Name the shares within a sentence, with their marks."""
    words = " and ".join(marks(sources))
    return f"the {words} shares" if words else "the community’s shares"


def outcome(found: Community) -> Outcome:
    figure = f"a correlation of {written(found.correlation.value[found.verdict.layer])}"
    return Outcome(found.verdict, "the shuffles", figure)


VIEW = View[Community](
    title="Place and share",
    caption="The rank correlation of dilemmas’ places with the shares for the counted pole.",
    pick=lambda axis: axis.community,
    curves=lambda found: [
        Curve("correlation", found.correlation),
        Curve("shuffled shares", found.shuffled, "control"),
    ],
    outcomes=lambda found: [outcome(found)],
    scale=SIGNED_UNIT,
)


def cards(results: Results) -> list[Card]:
    made = []
    for axis, card in cards_by_axis(results, [VIEW], KEY).items():
        found = VIEW.found(results, axis)
        scatters = [
            Scatter(
                f"{results.checkpoints[place].name}, layer {each.verdict.layer}",
                f"Each situation’s place against {shares([each])}. This is the best layer"
                + ("." if each.verdict.found else ", and any slope here could be chance."),
                place,
                each.points,
            )
            for place, each in found.items()
        ]
        made.append(replace(card, scatters=scatters, marks=marks(found.values())))
    return made
