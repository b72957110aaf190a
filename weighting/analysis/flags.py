"""Decide when an item's evidence is worth an editor's time, and say why.

Most rules ask that a whole 95% interval lie past the limit, so that a small pilot does not flag
by chance. Editors read the sentences, so each rests on `SMALLEST_CELL` people or more.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import hypot

from items.wording import Wording
from tabular.smallest_cell import SMALLEST_CELL
from weighting.analysis.evidence import Evidence, Interval

MOST_SKIPPED = 0.10
MOST_CANNOT = 0.05
LEAST_CLEARLY = 0.60
POLARISED = 0.80
LEAST_DISCRIMINATION = 0.20
LEAST_OF_WRONG = 0.03
# The share of right answers that each expected difficulty stands for.
EXPECTED = {"easy": (0.7, 1.0), "medium": (0.4, 0.8), "hard": (0.0, 0.5)}


@dataclass(frozen=True)
class Flag:
    label: str
    reasons: Callable[[Evidence, Wording], Iterator[str]]


def reasons_for(evidence: Evidence, wording: Wording) -> dict[str, list[str]]:
    """Return the reasons for each flag that is raised, by the flag's name."""
    found = {name: list(flag.reasons(evidence, wording)) for name, flag in FLAGS.items()}
    return {name: reasons for name, reasons in found.items() if reasons}


def _unclear(evidence: Evidence, _: Wording) -> Iterator[str]:
    if evidence["rated"] >= SMALLEST_CELL:
        clearly, cannot = (evidence["comprehension"][name] for name in ("clearly", "cannot"))
        if clearly["high"] < LEAST_CLEARLY:
            yield f"Only {_percent(clearly)} understood it clearly."
        if cannot["low"] > MOST_CANNOT:
            yield f"{_percent(cannot)} could not answer it."


def _skipped(evidence: Evidence, _: Wording) -> Iterator[str]:
    if evidence["asked"] >= SMALLEST_CELL and evidence["skipped"]["low"] > MOST_SKIPPED:
        yield f"{_percent(evidence['skipped'])} skipped it."


def _polarised(evidence: Evidence, wording: Wording) -> Iterator[str]:
    if "pole" in wording.details:  # a dilemma is meant to divide people
        return
    if evidence["answers"] >= SMALLEST_CELL and (evidence["polarisation"] or 0) >= POLARISED:
        yield (
            f"At least {POLARISED / 2:.0%} agree and as many disagree. The community may be"
            " divided, or the statement may be read in two ways."
        )


def _difficulty(evidence: Evidence, wording: Wording) -> Iterator[str]:
    if wording.answer and wording.difficulty and evidence["answers"] >= SMALLEST_CELL:
        right = evidence["options"][wording.answer - 1]["share"]
        least, most = EXPECTED[wording.difficulty]
        if right["high"] < least or right["low"] > most:
            yield (
                f"{_percent(right)} got it right, where {wording.difficulty} stands for"
                f" {least:.0%} to {most:.0%}."
            )


def _discrimination(evidence: Evidence, _: Wording) -> Iterator[str]:
    found = evidence["discrimination"]
    if found and evidence["answers"] >= SMALLEST_CELL and found["high"] < LEAST_DISCRIMINATION:
        how = "less" if found["high"] < 0 else "little or no more"
        yield f"People who know more get it right {how} often (correlation {found['value']:.2f})."


def _key(evidence: Evidence, wording: Wording) -> Iterator[str]:
    if not wording.answer or evidence["answers"] < SMALLEST_CELL:
        return
    key = evidence["options"][wording.answer - 1]
    for number, option in enumerate(evidence["options"], 1):
        if option["share"]["low"] > key["share"]["high"]:
            yield (
                f"{_percent(option['share'])} chose option {number}, and"
                f" {_percent(key['share'])} the key."
            )
        theirs, keyed = option["ability"], key["ability"]
        if theirs and keyed and min(option["count"], key["count"]) >= SMALLEST_CELL:
            doubt = hypot(theirs["high"] - theirs["value"], keyed["high"] - keyed["value"])
            # About three standard errors, since every distractor of every item gets a try.
            if theirs["value"] - keyed["value"] > 1.5 * doubt:
                yield f"Those who chose option {number} know more than those who chose the key."


def _distractor(evidence: Evidence, wording: Wording) -> Iterator[str]:
    if not wording.answer or evidence["answers"] < SMALLEST_CELL:
        return
    counts = {number: option["count"] for number, option in enumerate(evidence["options"], 1)}
    del counts[wording.answer]
    if (wrong := sum(counts.values())) >= SMALLEST_CELL:
        for number, count in counts.items():
            if count < LEAST_OF_WRONG * wrong:
                yield f"Option {number} drew under {LEAST_OF_WRONG:.0%} of the wrong answers."


def _dif(evidence: Evidence, _: Wording) -> Iterator[str]:
    gaps = [
        f"{'easier' if each['is_easier'] else 'harder'} for “{each['focal']}” than for"
        f" “{each['reference']}” ({each['stratum']}, ETS class {each['ets_class']})"
        for each in evidence["comparisons"]
        if each["flagged"]
    ]
    if gaps:
        yield f"At the same ability, it is {'; '.join(gaps)}."


def _percent(share: Interval) -> str:
    return f"{share['value']:.0%}"


# The names are stored with each finding, so they never change.
FLAGS = {
    "key": Flag("Check the key", _key),
    "dif": Flag("Differs by group", _dif),
    "discrimination": Flag("Low discrimination", _discrimination),
    "difficulty": Flag("Unexpected difficulty", _difficulty),
    "distractor": Flag("Unused distractor", _distractor),
    "unclear": Flag("Unclear", _unclear),
    "skipped": Flag("Often skipped", _skipped),
    "polarised": Flag("Polarised", _polarised),
}
