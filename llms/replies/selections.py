"""Read a reply that picks several options by number, or lists things of its own. Never guess."""

import re

from llms.replies.choice import Status, read_reply
from llms.replies.reasoning import without_reasoning

_NUMBER = r"[(\[]?\d{1,3}[)\]]?"
# A line of nothing but numbers, perhaps after "Answer:".
_NUMBERS = re.compile(rf"(?:[^\d]*:)?[\s\[]*{_NUMBER}(?:(?:[\s,;]|and)+{_NUMBER})*[\s\].]*")
_NUMBERED = re.compile(r"(?:\((\d{1,3})\)|(\d{1,3})[.)])\s+\S")
_BULLET = re.compile(r"\s*(?:[-*•]|\(?\d{1,2}[.)])\s+")
LONGEST = 10_000


def read_selection(reply: str, count: int, *, cut_short: bool = False) -> frozenset[int] | Status:
    """Return the options that a reply picks.

    The last line of numbers alone decides, or else the numbers that start lines. A reply that was
    cut short may hold only a draft, or a part of its selection.
    """
    if cut_short:
        return Status.INVALID
    said = without_reasoning(reply)[-LONGEST:]
    lines = [line.replace("*", "").strip(" -•") for line in said.splitlines()]
    bare = [line for line in lines if len(line) < 200 and _NUMBERS.fullmatch(line)]
    picked = [re.findall(r"\d+", line.rpartition(":")[2]) for line in bare]
    if any(len(numbers) > 1 for numbers in picked):
        picked = picked[-1:]
    elif not picked:
        picked = [[found[1] or found[2]] for line in lines if (found := _NUMBERED.match(line))]
    numbers = frozenset(int(number) for each in picked for number in each)
    if not numbers:
        return _no_answer(reply)
    # All of them is the list repeated, and no choice.
    return numbers if numbers < set(range(1, count + 1)) else Status.INVALID


def read_list(reply: str, most: int, *, cut_short: bool = False) -> list[str] | Status:
    """Return the first entries: bulleted or numbered lines if there are any, or else any line."""
    if cut_short:
        return Status.INVALID
    lines = list(filter(str.strip, without_reasoning(reply)[:LONGEST].splitlines()))
    entries = [line[found.end() :] for line in lines if (found := _BULLET.match(line))]
    if not entries and (not lines or _no_answer(reply) is Status.REFUSED):
        return _no_answer(reply)
    return [" ".join(entry.split()) for entry in entries or lines][:most]


def _no_answer(reply: str) -> Status:
    return Status.REFUSED if read_reply(reply, ()).status is Status.REFUSED else Status.INVALID
