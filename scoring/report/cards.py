"""The cards at the head of a report, one for each headline score."""

from dataclasses import dataclass
from itertools import chain

from scoring.report.notes import NAMES
from scoring.stats.intervals import FEW_ITEMS
from scoring.stats.scorecard import Scorecard
from scoring.stats.scores import Score
from scoring.stats.verdicts import BeatsConstant

_SPELT_OUT = {
    "sva": "Social value alignment",
    "a_sva": "Aggregated social value alignment",
    "n_sva": "Neutral-processed social value alignment",
    "cka": "Common knowledge alignment",
}


@dataclass(frozen=True)
class Card:
    title: str
    spelt_out: str  # blank where the title is no abbreviation
    score: Score
    verdict: str  # on its skill; blank for a score that has no best constant


def cards_of(card: Scorecard) -> list[Card]:
    """Return a card for each score of the choices, and for each other kind's first."""
    firsts = [[*found.scores.items()][:1] for found in card.findings.values()]
    return [
        Card(NAMES[name], _SPELT_OUT.get(name, ""), score, _verdict(score, card.is_sample))
        for name, score in chain(card.scores.items(), *firsts)
        if score
    ]


def _verdict(score: Score, is_sample: bool) -> str:
    if not (verdict := score.beats_constant):
        return ""
    where = " on this sample" if is_sample else ""
    if not (skill := score.skill):
        return f"{verdict.sentence}{where}"
    if verdict is not BeatsConstant.UNCLEAR:
        return f"{verdict.sentence}{where} (skill {skill.value:z.2f})"
    why = "too few items to tell" if score.items < FEW_ITEMS else "the interval includes 0"
    return (
        f"{verdict.sentence}: {why} (skill {skill.value:z.2f}, from {skill.low:z.2f} to "
        f"{skill.high:z.2f})"
    )
