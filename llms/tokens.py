"""Estimate token counts where no server has given them."""

from llms.chat import Request
from llms.dialect import full_prompt

_PER_MESSAGE = 4  # the chat template's markers
_CHAT_MARKERS = 100  # the most that a server wraps around the messages


def estimate_tokens(text: str) -> int:
    """Count a token for every four bytes, which allows for the cost of non-Latin scripts."""
    return -(-len(text.encode(errors="replace")) // 4)


def estimate_prompt_tokens(request: Request) -> int:
    """Estimate the tokens of everything that a request sends, the schema included."""
    messages = filter(None, [request.system, full_prompt(request)])
    return sum(estimate_tokens(message) + _PER_MESSAGE for message in messages)


def ceiling(request: Request) -> tuple[int, int]:
    """Return the most tokens that can go out and come back. No token is shorter than a byte."""
    sent = len((request.system + full_prompt(request)).encode())
    return sent + _CHAT_MARKERS, request.max_tokens
