"""Separate a model's reasoning from what it said to the reader. Only the latter is evidence."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from llms.replies.markup import in_lower_case

_TAG = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_OPENS = "|".join(
    [
        rf"[<\[◁]{_TAG}[>\]▷]",  # DeepSeek, Qwen, Magistral, Kimi and Seed
        r"<\|(?:start_thinking|begin_of_thought)\|>",  # Command and OpenThinker
        r"<\|channel\|>(?:analysis|commentary)",  # gpt-oss
        r"<\|channel>(?:thought)?",  # Gemma
        r"\AHere(?: i|')s my thought process:",  # Granite
        # A server that drops special tokens leaves only the channel's name. Gemma writes that
        # name before a short answer even when it does not think.
        r"\A(?-i:analysis(?=[A-Z])|thought\n(?=[\s\S]{30}))",
    ]
)
_CLOSES = "|".join(
    [
        rf"[<\[◁]/{_TAG}[>\]▷]",
        r"<\|(?:end_thinking|end_of_thought)\|>",
        r"<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>|assistantfinal",
        r"<channel\|>",
    ]
)
_MARK = re.compile(rf"(?P<opens>{_OPENS})|{_CLOSES}|(?P<granite>Here(?: i|')s my response:)", re.I)
# Every tag holds one of these brackets and one of these words, which are quick to look for.
_BRACKETS, _STEMS = "<[◁", ("think", "thought", "reasoning", "channel")


def without_reasoning(reply: str, *, cut_short: bool = False, began_in_prompt: bool = False) -> str:
    """Return what the model said to the reader. The arguments are those of `split_reasoning`."""
    return split_reasoning(reply, cut_short=cut_short, began_in_prompt=began_in_prompt)[1]


def first_said(tokens: Sequence[str]) -> int:
    """Return the index of the first token after any reasoning, or their count if there is none."""
    reply = "".join(tokens)
    said = without_reasoning(reply)
    start = len(reply) - len(said) if reply.endswith(said) else 0
    return bisect_right(list(accumulate(map(len, tokens))), start)


def split_reasoning(
    reply: str, *, cut_short: bool = False, began_in_prompt: bool = False
) -> tuple[str, str]:
    """Return the reply's reasoning, and the rest. Reasoning that never ends leaves no rest.

    Args:
        reply: The text as the server sent it.
        cut_short: Whether the reply ended at the limit of tokens.
        began_in_prompt: Whether the model's chat template is known to open the reasoning itself.
            A reply that was cut short before any closing mark is then all reasoning.
    """
    text = reply.lstrip()
    if text.startswith(("{", "```", '["', "[{")):
        return "", reply  # A tag that JSON quotes is only text.
    thoughts: list[str] = []
    said: list[str] = []
    position, is_thinking = 0, cut_short and began_in_prompt
    if not (is_thinking or _may_hold_a_mark(text)):
        return "", reply
    for mark in _MARK.finditer(text):
        if mark["granite"] and not is_thinking:
            continue
        if not (mark["opens"] or is_thinking):
            # A closing mark with no opening one: all before it was reasoning.
            thoughts += said
            said, is_thinking = [], True
        (thoughts if is_thinking else said).append(text[position : mark.start()])
        position, is_thinking = mark.end(), bool(mark["opens"])
        if not is_thinking and text[position : position + 9].lstrip().startswith(("{", "```")):
            break
    if not (position or is_thinking):
        return "", reply
    (thoughts if is_thinking else said).append(text[position:])
    return "\n".join(thoughts).strip(), "\n".join(said).lstrip()


def _may_hold_a_mark(text: str) -> bool:
    """Rule most replies out without a search, even the many that say "I think"."""
    lowered = in_lower_case(text)
    if _MARK.match(text) or "assistantfinal" in lowered:
        return True
    return any(map(text.__contains__, _BRACKETS)) and any(map(lowered.__contains__, _STEMS))
