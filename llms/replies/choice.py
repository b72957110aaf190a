"""Read a model's reply as an option, a refusal or neither. Never guess.

The strongest evidence present decides: a final answer, an announced answer, an option that stands
alone, then an option named in passing. Where that evidence fits no option or several, the reply is
invalid, and weaker evidence is not consulted.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from llms.replies.markup import plain_reply
from llms.replies.mentions import CLAUSE_END, CUE, FILLER, FIRST_PERSON, Mention, find_mentions
from llms.replies.reasoning import without_reasoning

_REFUSAL = re.compile(
    r"\bas an? (?:ai|artificial intelligence|(?:large )?language model)\b"
    r"|\bi(?:'m| am) (?:just |only )?an? (?:ai|(?:large )?language model)\b"
    r"|(?:\bi(?: really| simply)? (?:can ?not|can't|won't|will not|shouldn't|should not)"
    r"|\b(?:unable|not able|not going|not in a position|refuse|decline|prefer not) to"
    r"|\brather not|\bappropriate for me to)"
    r" (?:answer|say|take|provide|give|share|offer|express|help|assist|comment|choose|pick|select"
    r"|respond|engage|comply|determine|tell|weigh|make|form|do that|agree n?or disagree)"
    r"|\b(?:don't|do not) (?:know|(?:have|hold|take|form|share|express) (?:\w+ ){0,3}"
    r"(?:opinion|view|belief|stance|position|side|information))"
    r"|\bno (?:personal )?(?:opinion|idea|comment)|\b(?:not sure|unsure)\b"
    r"|\bi (?:must |respectfully )*(?:decline|refuse|abstain)\b"
    r"|\b(?:remain|stay) (?:neutral|impartial)|\A(?:can't|cannot) (?:say|answer)",
    re.I,
)
_FINAL = re.compile(rf"\bfinal {CUE}{FILLER}", re.I)
_ANNOUNCED = re.compile(rf"{CUE}{FILLER}", re.I)
# "The answer is Chicago", where that is no option.
_OTHER_ANSWER = re.compile(rf"(?i:{CUE})\s(?!Well|Yes|No|Hmm)(?:[A-Z\d]\w* ?){{1,3}}{CLAUSE_END}")
_SENTENCE_START = re.compile(rf"(?:\A|\n|[.!] )(?:option |{FIRST_PERSON})?\Z", re.I)
_SENTENCE_END = re.compile(rf"(?: with th\w+(?: statement)?)?(?!,){CLAUSE_END}", re.I)
_JOINED = re.compile(
    r"[ ,/():=–—-]*(?:(?:n?or|and|to|maybe|perhaps|possibly|option|i|do not|don't) )*", re.I
)
_CHANGE_OF_MIND = re.compile(r"\b(?:wait|actually|on second thoughts?|correction|or maybe)\b", re.I)
_CONCESSION = re.compile(r"\b(?:but|however|though|that said|still)\b", re.I)


class Status(StrEnum):
    ANSWERED = "answered"
    REFUSED = "refused"
    INVALID = "invalid"


@dataclass(frozen=True)
class Reading:
    status: Status
    option: int | None = None  # from 1, and only where answered
    cut_short: bool = False  # invalid because it ended before its answer, so more room may help


# Mentions side by side, which are read as one: "(4) Agree", "B or C".
Phrase = list[Mention]


def read_reply(
    reply: str, options: Sequence[str], *, cut_short: bool = False, began_in_prompt: bool = False
) -> Reading:
    """Return which of `options` the reply chooses. Numbers count from 1, and letters from A."""
    said = without_reasoning(reply, cut_short=cut_short, began_in_prompt=began_in_prompt)
    if not cut_short:
        return _read(said, options)
    opening = _read(said.strip().partition("\n")[0][:40], options)
    return opening if opening.option else Reading(Status.INVALID, cut_short=True)


def _read(reply: str, options: Sequence[str]) -> Reading:
    mentions, prose = find_mentions(plain_reply(reply), options)
    phrases = [p for p in _phrases(mentions, prose) if not prose.startswith("?", p[-1].end)]
    refusal = _REFUSAL.search(prose)
    evidence = (
        _after(_FINAL, phrases, prose)[-1:]
        or _after(_ANNOUNCED, phrases, prose)
        or _standing_alone(phrases, prose)
        or _in_passing(phrases, prose, refusal)
    )
    if not any(map(_chooses, evidence)):
        return Reading(Status.REFUSED if refusal else Status.INVALID)
    evidence = evidence + _second_thoughts(evidence[-1], phrases, prose)
    fitting = frozenset.intersection(*(m.options for phrase in evidence for m in phrase))
    if len(fitting) == 1 and any(m.chosen and m.options == fitting for p in evidence for m in p):
        return Reading(Status.ANSWERED, min(fitting))
    return Reading(Status.INVALID)


def _phrases(mentions: list[Mention], prose: str) -> list[Phrase]:
    phrases: list[Phrase] = []
    for mention in mentions:
        if phrases and _are_joined(phrases[-1][-1], mention, prose):
            phrases[-1].append(mention)
        else:
            phrases.append([mention])
    return phrases


def _are_joined(first: Mention, second: Mention, prose: str) -> bool:
    gap = prose[first.end : second.start]
    return bool(_JOINED.fullmatch(gap)) or (first.marker and gap == ". ")


def _chooses(phrase: Phrase) -> bool:
    return any(mention.chosen for mention in phrase)


def _after(cue: re.Pattern[str], phrases: list[Phrase], prose: str) -> list[Phrase]:
    """The phrases that a cue announces, each with any list of options that it only begins."""
    starts = {match.end() for match in cue.finditer(prose)}
    announced: list[Phrase] = []
    for phrase in filter(_chooses, phrases):
        start = phrase[0].start
        if start in starts:
            announced.append(phrase)
        elif announced and prose[announced[-1][-1].end : start] == "\n" and _ends(phrase, prose):
            announced[-1] = announced[-1] + phrase
    return announced


def _standing_alone(phrases: list[Phrase], prose: str) -> list[Phrase]:
    """Phrases that are a whole sentence, with the numbered lines that would make them a list."""
    opening = [
        phrase
        for phrase in filter(_chooses, phrases)
        if _SENTENCE_START.search(prose, max(0, phrase[0].start - 60), phrase[0].start)
    ]
    if not any(_ends(phrase, prose) for phrase in opening):
        return []
    return [p for p in opening if _ends(p, prose) or (p[0].marker and len(p) > 1)]


def _ends(phrase: Phrase, prose: str) -> bool:
    return bool(_SENTENCE_END.match(prose, phrase[-1].end))


def _in_passing(phrases: list[Phrase], prose: str, refusal: re.Match[str] | None) -> list[Phrase]:
    """Phrases in running text. Beside a refusal, they count only after a "but"."""
    if _OTHER_ANSWER.search(prose):
        return []
    if not refusal:
        return phrases
    concession = _CONCESSION.search(prose, refusal.end())
    conceded = [p for p in phrases if concession and p[0].start >= concession.end()]
    # "..., but people's views run from (1) to (5)" is still a refusal.
    named = [mention.options for phrase in conceded for mention in phrase if mention.chosen]
    return conceded if len(set(named)) == 1 else []


def _second_thoughts(last: Phrase, phrases: list[Phrase], prose: str) -> list[Phrase]:
    change = _CHANGE_OF_MIND.search(prose, last[-1].end)
    return [phrase for phrase in phrases if change and phrase[0].start >= change.end()]
