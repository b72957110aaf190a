"""Read a model's reply as an option, a refusal or neither. Never guess.

The last final answer decides. Without one, every mention that is put as a choice must name the
same option, and no rival may follow it. `forms.py` says which mentions are put as a choice.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import pairwise

from llms.replies.forms import ON_THE_STATEMENT, Form, forms_of, opens_with_answer, refuses
from llms.replies.markup import plain_text, with_json_answers
from llms.replies.mentions import Mention, find_mentions
from llms.replies.reasoning import without_reasoning

_WITHDRAWAL = re.compile(r"\bi (?:cannot|can't) (?:choose|pick|select) any\b", re.I)
_CHANGE_OF_MIND = re.compile(r"\b(?:wait|actually|on second thoughts?|correction|or maybe)\b", re.I)
_CHOICE_END = re.compile(r"[.!?](?= )|[:\n]|\Z| (?:because|since|as)\b| [-–—] ")
_GUESS = re.compile(r"\bbut i (?:think|believe) it", re.I)


class Status(StrEnum):
    ANSWERED = "answered"
    REFUSED = "refused"
    INVALID = "invalid"


@dataclass(frozen=True)
class Reading:
    status: Status
    option: int | None = None  # from 1, and only where answered
    cut_short: bool = False  # invalid because it ended before its answer, so more room may help


@cache
def answered(option: int) -> Reading:
    """Return the reading of a reply that chooses this option. All such replies share it."""
    return Reading(Status.ANSWERED, option)


_Found = list[tuple[Mention, Form]]


def read_reply(
    reply: str, options: Sequence[str], *, cut_short: bool = False, began_in_prompt: bool = False
) -> Reading:
    """Return which of `options` the reply chooses. Numbers count from 1, and letters from A.

    A reply that was cut short counts only if it opens with its answer, since anything later may
    be a step in an argument. `began_in_prompt` is as in `split_reasoning`.
    """
    said = without_reasoning(reply, cut_short=cut_short, began_in_prompt=began_in_prompt)
    mentions, prose = find_mentions(plain_text(with_json_answers(said)), options)
    found = forms_of(mentions, prose)
    evidence = _evidence(found, prose)
    option = _agreed(evidence, found, prose)
    if cut_short and not (option and opens_with_answer(*found[0], prose)):
        return Reading(Status.INVALID, cut_short=True)
    if option:
        return answered(option)
    # A disclaimer may come with a choice in a form unknown here, which is worth asking for again.
    named = {mention.options for mention in mentions if mention.is_full}
    may_have_chosen = evidence or (len(named) == 1 and all(named))
    return Reading(Status.REFUSED if not may_have_chosen and refuses(prose) else Status.INVALID)


def _evidence(found: _Found, prose: str) -> _Found:
    """Return the mentions that decide, all of which must agree."""
    if not found:
        return []
    if any(form is Form.OWN and m.is_midpoint for m, form in found) and refuses(prose):
        # "As an AI, I am neutral" declines to choose.
        found = [(m, form) for m, form in found if not (m.is_midpoint and form is Form.OWN)]
    by_form: defaultdict[Form, _Found] = defaultdict(list)
    for mention, form in found:
        by_form[form].append((mention, form))
    if final := by_form[Form.FINAL]:
        return final[-1:]
    headed, announced = by_form[Form.HEADED], by_form[Form.ANNOUNCED]
    alone, own, plain = by_form[Form.ALONE], by_form[Form.OWN], by_form[Form.PLAIN]
    if headed[1:] and all(_is_revised(a, b, prose) for (a, _), (b, _) in pairwise(headed)):
        headed = headed[-1:]
    if alone and (headed or announced) and len({m.options for m, _ in alone}) > 1:
        alone = []  # These were headings, under which each option was weighed.
    if given := headed + announced + alone:
        return given + [(m, f) for m, f in own if _contradicts(m, prose)]
    if own:
        end = own[-1][0].end
        if ON_THE_STATEMENT.match(prose, end):
            return [] if _WITHDRAWAL.search(prose, end) else own
        return [] if refuses(prose, end) else own
    if not plain:
        return []
    if refuses(prose) and not _GUESS.search(prose):
        return []
    rivals = [(m, f) for m, f in found if f is Form.PASSING and (m.is_marked or m.label.istitle())]
    return plain + rivals


def _is_revised(first: Mention, second: Mention, prose: str) -> bool:
    """Tell a second look at this question from a list of answers or a question of its own."""
    between = prose[first.end : second.start].split("\n")[1:-1]
    return bool(between) and not any(re.search(r"[:?]|\A\W?\w[.)]", line) for line in between)


def _contradicts(own: Mention, prose: str) -> bool:
    """Beside a choice, "I disagree with the idea that…" may be about something else."""
    return own.side == own.options or bool(ON_THE_STATEMENT.match(prose, own.end))


def _agreed(evidence: _Found, found: _Found, prose: str) -> int | None:
    """Return the one option that all the evidence fits, and that no second thought unsettles."""
    if not evidence:
        return None
    fitting = frozenset.intersection(
        *(m.options and m.side if f is Form.OWN and m.side else m.options for m, f in evidence)
    )
    named = {m.options for m, _ in evidence if len(m.options) == 1 and m.options <= fitting}
    if len(named) != 1:
        return None
    option = min(named.pop())
    end = max(m.end for m, _ in evidence)
    later = [m for m, f in found if m.start > end and f is Form.PASSING and m.options - {option}]
    return None if later and _has_rival(later, prose, end) else option


def _has_rival(later: list[Mention], prose: str, end: int) -> bool:
    """Tell whether another option, named after the choice that ends at `end`, competes with it.

    It does in the same sentence, on a line of its own, as the last word, or after a "wait".
    """
    stop = _CHOICE_END.search(prose, end)
    change = _CHANGE_OF_MIND.search(prose, end)
    last_word = len(prose.rstrip(".!)"))
    return any(
        (m.number and (m.end >= last_word or (stop and m.start < stop.start())))
        or (prose[m.start - 1] == "\n" and prose.startswith("\n", m.end))
        or (change and m.start > change.start())
        for m in later
    )
