"""Fit each of drafting's calls, with its reply, into the smallest context in common use."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from llms.client import Request
from llms.context import generous_prompt_tokens, generous_tokens
from llms.prompt_templates import quoted

CONTEXT = 4_096  # Ollama's default
_LONGEST_NAME = 120  # in tokens

T = TypeVar("T")


def tokens_quoted(text: str) -> int:
    """Return about the most tokens that a text takes in a prompt."""
    return generous_tokens(quoted(text))


def room_for_reply(request: Request) -> int:
    """Return the tokens that the prompt leaves of the context, or a negative number."""
    return CONTEXT - generous_prompt_tokens(request)


def shortened(name: str) -> str:
    """Return as much of the start of a title or name as a prompt has room for."""
    name = name[: 4 * _LONGEST_NAME]
    while tokens_quoted(name) > _LONGEST_NAME:
        name = name[:-1]
    return name


def with_most_that_fit(
    extras: Sequence[T], build: Callable[[Sequence[T]], Request], *, reply_tokens: int
) -> Request:
    """Build a request with as many extras as leave room for the reply. The last go first."""
    for count in range(len(extras), 0, -1):
        if room_for_reply(request := build(extras[:count])) >= reply_tokens:
            return request
    return build(())
