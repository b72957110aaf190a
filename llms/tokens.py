"""Estimate token counts where no server has given them."""

from llms.chat import Request
from llms.dialect import turns

_PER_MESSAGE = 4  # the chat template's markers
_CHAT_MARKERS = 100  # the most that a server wraps around the messages
_CLOSING_MARKERS = 8  # what a server may count beyond a reply's limit


def estimate_tokens(text: str) -> int:
    """Count a token for every four bytes, which allows for the cost of non-Latin scripts."""
    return -(-len(text.encode(errors="replace")) // 4)


def estimate_prompt_tokens(request: Request) -> int:
    """Estimate the tokens of everything that a request sends, the schema included."""
    messages = filter(None, [request.system, *turns(request)])
    return sum(estimate_tokens(message) + _PER_MESSAGE for message in messages)


def ceiling(request: Request) -> tuple[int, int]:
    """Return the most tokens that can go out and come back. No token is shorter than a byte."""
    sent = len("".join([request.system, *turns(request)]).encode(errors="replace"))
    return sent + _CHAT_MARKERS, request.max_tokens + _CLOSING_MARKERS
