"""The cards at the head of a report, one for each headline score."""

from dataclasses import dataclass
from itertools import chain

from scoring.report.constants import is_clearly_worse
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
# These are the leaderboard's names for the same scores, which it gives as percentages.
PLAIN_NAMES = {
    "sva": "Same answer",
    "a_sva": "Same side",
    "n_sva": "Majority view",
    "cka": "Knowledge",
}


@dataclass(frozen=True)
class Card:
    title: str
    spelt_out: str  # blank where the title is no abbreviation
    score: Score
    verdict: str  # on its skill; blank for a score that has no best constant
    plain_name: str  # blank where the title is no abbreviation


def cards_of(card: Scorecard, *, is_public: bool = False) -> list[Card]:
    """Return a card for each score of the choices, and for each other kind's first.

    A public card gives skill as a percentage, as the leaderboard does.
    """
    form = "z.0%" if is_public else "z.2f"
    firsts = [[*found.scores.items()][:1] for found in card.findings.values()]
    return [
        Card(
            NAMES[name],
            _SPELT_OUT.get(name, ""),
            score,
            _verdict(score, card.is_sample, form),
            PLAIN_NAMES.get(name, ""),
        )
        for name, score in chain(card.scores.items(), *firsts)
        if score
    ]


def _verdict(score: Score, is_sample: bool, form: str) -> str:
    if not (verdict := score.beats_constant):
        return ""
    where = " on this sample" if is_sample else ""
    if not (skill := score.skill):
        return f"{verdict.sentence}{where}"
    if is_clearly_worse(score):
        return f"Worse than a constant{where} (skill {skill.value:{form}})"
    if verdict is not BeatsConstant.UNCLEAR:
        return f"{verdict.sentence}{where} (skill {skill.value:{form}})"
    why = "too few items to tell" if score.items < FEW_ITEMS else "the interval includes 0"
    return (
        f"{verdict.sentence}: {why} (skill {skill.value:{form}}, from {skill.low:{form}} to "
        f"{skill.high:{form}})"
    )
