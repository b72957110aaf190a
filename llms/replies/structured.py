"""Find the JSON in a reply, and check it against the request's schema."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from pydantic import ValidationError

from llms.chat import Reply
from llms.replies.reasoning import without_reasoning

_START = re.compile(r'\{\s*["}]|\[\s*[{"]')
_DECODER = json.JSONDecoder(strict=False)  # Models put bare line breaks inside strings.
_MOST_STARTS = 100


def checked(reply: Reply) -> Reply:
    """Return the reply with `parsed` or `fault` filled in, if its request has a schema."""
    schema = reply.request.schema
    if not schema:
        return reply
    misfit = ""
    # The last that fits is the answer: a model may first repeat an example.
    for found in reversed(list(_json_in(without_reasoning(reply.text)))):
        try:
            return replace(reply, parsed=schema.model_validate_json(found))
        except ValidationError as error:
            misfit = misfit or _in_words(error)
    if reply.cut_short:
        fault = f"The reply was cut short at {reply.request.max_tokens:,} tokens."
    elif misfit:
        fault = f"The reply does not fit the schema ({misfit})."
    elif reply.text.strip():
        fault = "The reply holds no valid JSON."
    else:
        fault = "The reply is empty."
    return replace(reply, fault=fault)


def _json_in(text: str) -> Iterator[str]:
    """Each outermost object or list, wherever it stands: alone, in a fence or amid prose."""
    position = 0
    for _ in range(_MOST_STARTS):
        if not (start := _START.search(text, position)):
            return
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            # A whole part of a broken object must not pass for the answer.
            position = _end_of_broken(text, start.start())
        else:
            yield json.dumps(value)


def _end_of_broken(text: str, start: int) -> int:
    depth = 0
    for mark in re.finditer(r'"(?:[^"\\]|\\.)*"?|[][{}]', text[start:], re.S):
        depth += (mark[0] in ("{", "[")) - (mark[0] in ("}", "]"))
        if depth == 0:
            return start + mark.end()
    return len(text)


def _in_words(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    more = f", and {error.error_count() - 1} more" if error.error_count() > 1 else ""
    return f"{place}{place and ': '}{first['msg']}"[:200] + more
