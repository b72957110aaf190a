"""What each release offered is still there: commands, functions, routes, schema and prompts."""

import json
from pathlib import Path

import pytest

from tests.released import surface

PINS = sorted(Path(__file__).parent.glob("*.json"))
# Words for people, and a digest that changes whenever a list of choices grows.
PROSE = ("description", "summary", "x-spec-enum-id")


def breaks(old, new, where=""):
    """Yield what `new` has lost of `old`. It may gain anything but a demand on the caller."""
    if isinstance(old, dict) and isinstance(new, dict):
        if where.endswith("Request") and "required" in new:
            old = {"required": []} | old
        for key, value in old.items():
            if key in PROSE and isinstance(value, str):
                continue
            if key not in new:
                yield f"{where}/{key} is gone"
            elif key == "required" and isinstance(value, list) and _is_asked_of_callers(where):
                yield from (f"{where} now needs {each}" for each in new[key] if each not in value)
            else:
                yield from breaks(value, new[key], f"{where}/{key}")
    elif isinstance(old, list) and isinstance(new, list):
        for each in old:
            if all(any(breaks(each, other, where)) for other in new):
                yield f"{where} lacks {each}"
    elif old != new:
        yield f"{where} was {old!r}, and is {new!r}"


def _is_asked_of_callers(where):
    return where.startswith(("/commands", "/python")) or where.endswith("Request")


@pytest.mark.parametrize("pin", PINS, ids=lambda path: path.stem)
def test_nothing_that_was_released_is_gone_or_changed(pin):
    assert list(breaks(json.loads(pin.read_text("utf-8")), surface.describe())) == []


def test_the_comparison_sees_losses_and_new_demands_but_allows_gains():
    old = {"commands": {"go": {"--far": {"default": "1"}, "required": []}}, "routes": ["/a/"]}
    gain = {"commands": {"go": old["commands"]["go"] | {"--fast": {}}}, "routes": ["/b/", "/a/"]}
    loss = {"commands": {"go": {"--far": {"default": "2"}, "required": ["--far"]}}, "routes": []}
    assert list(breaks(old, gain)) == []
    assert list(breaks(old, loss)) == [
        "/commands/go/--far/default was '1', and is '2'",
        "/commands/go now needs --far",
        "/routes lacks /a/",
    ]
