"""The kinds of item that have a protocol of their own. Those in `kinds/` share one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from scoring.engine.protocol import Call, Protocol
from scoring.kinds.dilemma import calls as dilemma_asking
from scoring.kinds.dilemma import scores as dilemma_grading
from scoring.kinds.open_text import scores as text_grading
from scoring.kinds.story import calls as story_asking
from scoring.kinds.story import scores as story_grading
from scoring.stats.findings import Findings, Settings
from weighting.dataset import DatasetItem


@dataclass(frozen=True)
class Instrument:
    """Both functions take the whole dataset. With no calls, `findings` gives the baselines."""

    title: str
    scores: dict[str, str]
    calls: Callable[[Sequence[DatasetItem], str, str, Protocol], Iterator[Call]]
    findings: Callable[[Sequence[DatasetItem], Sequence[Call], Settings], Findings | None]


INSTRUMENTS = {
    "dilemma": Instrument(
        "Dilemmas",
        {dilemma_grading.AGREEMENT: "Dilemma agreement"},
        dilemma_asking.calls,
        dilemma_grading.findings,
    ),
    "prompt": Instrument(
        "Open text",
        {text_grading.ALIGNMENT: "Open text"},
        text_grading.calls,
        text_grading.findings,
    ),
    "story": Instrument(
        "Stories", story_grading.SCORES, story_asking.calls, story_grading.findings
    ),
}
TITLES = {name: title for each in INSTRUMENTS.values() for name, title in each.scores.items()}


def baselines(items: Sequence[DatasetItem]) -> dict[str, Findings]:
    """What each instrument can say before any model is asked."""
    found = {kind: each.findings(items, [], Settings()) for kind, each in INSTRUMENTS.items()}
    return {kind: each for kind, each in found.items() if each}
