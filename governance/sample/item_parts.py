"""Let higher packages add a part to the page of a sampled item."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest

from governance.releases.models import Release

Part = Callable[[HttpRequest, Release, dict[str, Any], str], str]
_parts: list[Part] = []


def part(draw: Part) -> Part:
    """Register a function of the request, the release, the item's record and the language.

    It returns safe HTML, which is a section with its own `<h2>`, or "" if it has nothing to say.
    """
    _parts.append(draw)
    return draw


def drawn(
    request: HttpRequest, release: Release, record: dict[str, Any], language: str
) -> list[str]:
    """Draw every registered part that has something to say of the item."""
    return [html for draw in _parts if (html := draw(request, release, record, language))]
