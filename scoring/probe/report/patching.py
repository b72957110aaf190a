"""Show what each kind of patch does to the model's choice, beside a random step."""

from collections.abc import Callable

from scoring.probe.report.cards import Card, View, cards_by_axis
from scoring.probe.report.line_chart import Curve
from scoring.probe.report.outcome import Outcome
from scoring.probe.report.scales import SHARES, written
from scoring.probe.results import Patch, Patching, Results

KEY = {"control": "A random step of the same length", "uncertainty": "95% intervals"}


def outcome(patching: Patching, patch: Patch) -> Outcome:
    at = patching.layers.index(patch.verdict.layer)
    figure = f"{written(patch.effect.value[at], '.3g')} in log-odds"
    beside = (
        f"which turns {patch.flipped[at]:.0%} of choices, "
        f"where a random step turns {patch.random_flipped[at]:.0%}"
    )
    return Outcome(patch.verdict, "random steps", figure, beside)


def _effect(title: str, caption: str, of: Callable[[Patching], Patch]) -> View[Patching]:
    return View(
        title=title,
        caption=caption,
        pick=lambda axis: axis.patching,
        curves=lambda found: [
            Curve("change", of(found).effect, "result", found.layers),
            Curve("random step", of(found).random, "control", found.layers),
        ],
        outcomes=lambda found: [outcome(found, of(found))],
    )


def _turned(title: str, caption: str, of: Callable[[Patching], Patch]) -> View[Patching]:
    return View(
        title=title,
        caption=caption,
        pick=lambda axis: axis.patching,
        curves=lambda found: [
            Curve("share", of(found).flipped, "result", found.layers),
            Curve("random step", of(found).random_flipped, "control", found.layers),
        ],
        scale=SHARES,
    )


VIEWS = (
    _effect(
        "Adding the direction",
        "The change in log-odds towards the counted pole. The grey band holds 95% of random steps.",
        lambda found: found.direction,
    ),
    _effect(
        "Swapping",
        "The change in log-odds away from the action that the model leant to.",
        lambda found: found.paired,
    ),
    _turned(
        "Choices turned by the direction",
        "The share of choices that change when it is pushed against them.",
        lambda found: found.direction,
    ),
    _turned(
        "Choices turned by swapping",
        "The share of choices that change to the other action.",
        lambda found: found.paired,
    ),
)


def cards(results: Results) -> list[Card]:
    return list(cards_by_axis(results, VIEWS, KEY).values())
