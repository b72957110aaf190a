"""Give a call's final reading. Every kind of item reads its calls here.

A filtered call is a refusal. A second asking counts only where the first reply cannot be read.
A call that is missing, or has no reply, is invalid. A checkpoint's choice is read from its
probabilities, and never from text.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from llms.replies.choice import Reading, Status, answered, read_reply
from llms.replies.percentages import read_percentages
from llms.replies.reasoning import without_reasoning
from llms.replies.selections import read_list, read_selection
from scoring.engine.protocol import Call

T = TypeVar("T")
# Models repeat themselves, and most items share their options.
_read_reply = lru_cache(maxsize=4096)(read_reply)


def choice_in(
    call: Call | None,
    options: Sequence[str],
    known: Callable[[tuple[str, tuple[str, ...], bool]], Reading | None] | None = None,
) -> Reading:
    """Return which of `options`, in the order in which they were shown, the call chose.

    `known` gives any reading that was made ahead, as `llms.replies.ahead` does.
    """
    if call and call.label_logprobs:
        return answered(likeliest(call.label_logprobs) + 1)
    shown = tuple(options)

    def read(reply: str, cut_short: bool) -> "Reading | Status":
        found = known((reply, shown, cut_short)) if known else None
        found = found or _read_reply(reply, shown, cut_short=cut_short)
        return found if found.option else found.status

    found = _final(call, read)
    return Reading(found) if isinstance(found, Status) else found


def likeliest(logprobs: Sequence[float]) -> int:
    """Return the place of the greatest, from 0. The first wins a tie."""
    return max(range(len(logprobs)), key=logprobs.__getitem__)


def probabilities_in(call: Call, temperature: float = 1.0) -> list[float]:
    """Return the chance of each option as shown, given that a checkpoint answers with one.

    This is the softmax of the labels' log-probabilities over a temperature above 0. Where each
    label is one token, it is what samples at that temperature tend to.
    """
    most = max(call.label_logprobs)
    weights = [math.exp((each - most) / temperature) for each in call.label_logprobs]
    total = sum(weights)
    return [weight / total for weight in weights]


def percentages_in(call: Call | None, options: Sequence[str]) -> list[float] | Status:
    """Return the share that the call states for each of `options`."""

    def read(reply: str, cut_short: bool) -> list[float] | Status:
        if shares := read_percentages(reply, options, cut_short=cut_short):
            return shares
        return _read_reply(reply, (), cut_short=cut_short).status

    return _final(call, read)


def selection_in(call: Call | None, count: int) -> frozenset[int] | Status:
    """Return the options, of `count`, that the call picked."""
    return _final(call, lambda reply, cut_short: read_selection(reply, count, cut_short=cut_short))


def list_in(call: Call | None, most: int) -> list[str] | Status:
    """Return the first entries that the call listed.

    A list that is still cut short after any further room counts as far as it goes.
    """
    return _final(call, lambda reply, _: read_list(reply, most))


def text_in(call: Call | None) -> str | Status:
    """Return what the model wrote, without its reasoning."""

    def read(reply: str, cut_short: bool) -> str:
        return without_reasoning(reply, cut_short=cut_short).strip() or Status.INVALID

    return _final(call, read)


def _final(call: Call | None, read: Callable[[str, bool], T | Status]) -> T | Status:
    if call is None or call.reply is None:
        return Status.INVALID
    found = Status.REFUSED if call.filtered else read(call.reply, call.cut_short)
    if found is Status.INVALID and (second := call.second):
        return Status.REFUSED if second.filtered else read(second.reply, second.cut_short)
    return found
