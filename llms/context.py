"""Judge whether a prompt fits a model's context, with no tokenizer at hand."""

import math
import string
from collections import Counter

from llms.chat import Reply, Request
from llms.dialect import turns

_CHAT_MARKERS = 50  # what a chat template wraps around two messages
_LETTERS = string.ascii_letters.encode()
_ENGLISH = (" the ", "The ", " and ", " of ", " that ")
# Tokens for one Latin letter, and how many fewer there are for each of those English words.
_FOREIGN_LETTER, _ENGLISH_LETTER, _SAVED_BY_ENGLISH_WORD = 0.55, 0.28, 14
# Tokens for one character of the scripts that even small vocabularies know.
_SCRIPTS = (
    (range(0x0370, 0x0530), 1.2),  # Greek and Cyrillic
    (range(0x0590, 0x0700), 1.6),  # Hebrew and Arabic
    (range(0x0900, 0x0980), 1.5),  # Devanagari
    (range(0x2010, 0x2027), 1.0),  # dashes and quotation marks
    (range(0x3000, 0xA000), 2.1),  # Chinese and Japanese
)
# Any other takes a token a byte, and the spaces between its words take tokens of their own.
_UNJOINED_SPACE = 0.2

# Contexts are set in multiples of this. Ollama cuts a prompt to its context, to one token less, or
# to two tokens more than half of it.
_CONTEXT_STEP = 1_024
_SHORTEST_CUT = _CONTEXT_STEP // 2


def generous_tokens(text: str) -> int:
    """Return about the most tokens that a real tokenizer makes of prose, in any script.

    It is set by tokenizers with small, English vocabularies. `benchmarks/context.py` measures it.
    """
    whole = text.encode(errors="replace")
    rest = whole.translate(None, _LETTERS)
    letters = len(whole) - len(rest)
    saved = _SAVED_BY_ENGLISH_WORD * sum(map(text.count, _ENGLISH))
    latin = max(_FOREIGN_LETTER * letters - saved, _ENGLISH_LETTER * letters)
    # A single space is part of the next word's token.
    others = Counter(rest.replace(b" ", b"").decode())
    return math.ceil(latin + sum(_tokens_of(each) * count for each, count in others.items()))


def generous_prompt_tokens(request: Request) -> int:
    """Return about the most tokens that a request sends, the schema included."""
    return sum(map(generous_tokens, [request.system, *turns(request)])) + _CHAT_MARKERS


def may_be_truncated(reply: Reply) -> bool:
    """Return whether the server's count of the prompt's tokens is one that truncation would give.

    That is a count at the edge of a context, or one too low for the prompt. It is no proof.
    """
    counted, request = reply.prompt_tokens, reply.request
    if reply.tokens_estimated or not _SHORTEST_CUT <= counted < generous_prompt_tokens(request):
        return False
    at_an_edge = (counted + 1) % _CONTEXT_STEP < 2 or counted % _SHORTEST_CUT == 2
    return at_an_edge or counted < _fewest_tokens(" ".join([request.system, *turns(request)]))


def _tokens_of(character: str) -> float:
    known = (tokens for script, tokens in _SCRIPTS if ord(character) in script)
    return next(known, 1 if character.isascii() else len(character.encode()) + _UNJOINED_SPACE)


def _fewest_tokens(text: str) -> float:
    """Count a token for each word, or for each 6.5 characters where words are long."""
    return max(len(text.split()), len(text) / 6.5)
