"""Read and check the extra fields that a user adds to every request, and hide their secrets."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from llms.chat import check_extra
from llms.errors import ModelError
from tabular.errors import InputError
from tabular.messages import listed

HIDDEN = "(hidden)"
LONGEST = 10_000
DEEPEST = 8
EXAMPLE = '{"reasoning_effort": "low"}'

# Other servers' names for the model, the prompt, and the length and number of replies. They are
# matched without case or underscores, and also inside the objects that some servers merge.
_RESERVED = {
    *("model", "models", "fallbacks", "messages", "prompt", "input", "system", "instructions"),
    *("maxtokens", "maxcompletiontokens", "maxoutputtokens", "maxnewtokens", "npredict"),
    *("numpredict", "n", "ncmpl", "bestof", "candidatecount", "temperature", "seed"),
}
_MERGED = {"extrabody", "options", "generationconfig", "samplingparams", "google"}
_SECRET_NAME = re.compile(
    r"key|token$|secret|passw|pwd|auth|credential|bearer|signature|cookie|header|connection", re.I
)
# A long word with a digit or a capital in it may be a key, and an address may hold one.
_SECRET_TEXT = re.compile(r"(?=[\w+=-]*[0-9A-Z])[\w+=-]{20}|://|\b[Bb]earer\s|\bsk-")


def read_extra_body(text: str) -> dict[str, Any]:
    """Return the fields in a JSON object. No message quotes the text, which may hold a secret."""
    try:
        fields: Any = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise InputError(
            f"The extra request fields are not JSON at line {error.lineno}, column {error.colno}. "
            f"Write them with straight double quotes, as in {EXAMPLE}."
        ) from None
    except (ValueError, RecursionError):
        fields = None
    check_extra_body(fields)
    return fields


def check_extra_body(fields: Any) -> None:
    """Refuse fields that cannot be sent, or that would override what civiq sets."""
    try:
        is_json = isinstance(fields, dict) and _depth(fields) <= DEEPEST
        length = len(json.dumps(fields, allow_nan=False, sort_keys=True))
    except (TypeError, ValueError, RecursionError):
        is_json = False
    if not is_json or not all(isinstance(name, str) for name in fields):
        raise InputError(f"The extra request fields must be one JSON object, such as {EXAMPLE}.")
    if length > LONGEST:
        raise InputError(f"The extra request fields are over the limit of {LONGEST:,} characters.")
    if taken := list(_reserved_in(fields)):
        raise InputError(
            f"The extra request fields cannot set {listed(taken)}. The run itself sets the model, "
            "the prompts, the temperature and seed, and the length and number of replies."
        )
    try:
        check_extra(fields)
    except ModelError as error:
        raise InputError(str(error)) from None


def without_secrets(value: Any, name: str = "") -> Any:
    """Return JSON data with `HIDDEN` in place of whatever is named or shaped like a secret."""
    if _SECRET_NAME.search(name) and not isinstance(value, bool | None):
        return HIDDEN
    if isinstance(value, Mapping):
        return {key: without_secrets(each, str(key)) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(each) for each in value]
    return HIDDEN if isinstance(value, str) and _SECRET_TEXT.search(value) else value


def hide_secrets_in(text: str, fields: Any, name: str = "") -> str:
    """Return a server's message without any secret of the fields, which it may have quoted."""
    if isinstance(fields, Mapping | list | tuple):
        named = fields.items() if isinstance(fields, Mapping) else (("", each) for each in fields)
        for key, each in named:
            text = hide_secrets_in(text, each, name if _SECRET_NAME.search(name) else str(key))
    elif isinstance(fields, str) and fields and without_secrets(fields, name) == HIDDEN:
        return text.replace(fields, HIDDEN)
    return text


def _reserved_in(fields: Mapping[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        if (plain := str(name).replace("_", "").lower()) in _RESERVED:
            yield name
        elif plain in _MERGED and isinstance(value, Mapping):
            yield from (f"{name}.{inner}" for inner in _reserved_in(value))


def _depth(value: Any) -> int:
    if isinstance(value, dict | list | tuple):
        return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
    return 0
