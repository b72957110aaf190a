"""Show the linear probes beside shuffled poles and the actions' words."""

from collections.abc import Callable

from scoring.probe.report.cards import Card, View, cards_by_axis
from scoring.probe.report.line_chart import Curve
from scoring.probe.report.outcome import Outcome
from scoring.probe.report.scales import SHARES
from scoring.probe.results import Axis, NotPossible, Probe, Results

KEY = {"control": "Shuffled poles, with 95% of the shuffles", "words": "Words and length alone"}


def against_shuffles(probe: Probe) -> Outcome:
    figure = f"{probe.accuracy[probe.verdict.layer]:.0%} right"
    return Outcome(probe.verdict, "the shuffles", figure, "where chance is 50%")


def against_words(probe: Probe) -> Outcome:
    figure = f"{probe.accuracy[probe.beyond_words.layer]:.0%} right"
    return Outcome(probe.beyond_words, "the words", figure, f"where words get {probe.words:.0%}")


def _outcomes(probe: Probe) -> list[Outcome]:
    """A probe that fails against the shuffles needs no word on the harder test."""
    return [against_shuffles(probe), *([against_words(probe)] if probe.verdict.found else [])]


def _view(title: str, caption: str, pick: Callable[[Axis], Probe | NotPossible]) -> View[Probe]:
    return View(
        title=title,
        caption=caption,
        pick=pick,
        curves=lambda probe: [
            Curve("right", probe.accuracy),
            Curve("shuffled poles", probe.shuffled, "control"),
            Curve("words alone", (probe.words,) * len(probe.accuracy), "words"),
        ],
        outcomes=_outcomes,
        null=0.5,
        scale=SHARES,
    )


VIEWS = (
    _view(
        "New dilemmas",
        "How often the probe is right on dilemmas that it was not trained on.",
        lambda axis: axis.by_dilemma,
    ),
    _view(
        "New domains",
        "How often it is right when a whole domain is kept out of its training.",
        lambda axis: axis.by_domain,
    ),
)


def cards(results: Results) -> list[Card]:
    return list(cards_by_axis(results, VIEWS, KEY).values())
