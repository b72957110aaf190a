"""Let higher packages add a part to the page of a sampled item."""

from collections.abc import Callable

from governance.findings.totals import Record
from governance.public import PublicRequest
from governance.releases.models import Release

Part = Callable[[PublicRequest, Release, Record], str]
_parts: list[Part] = []


def part(draw: Part) -> Part:
    """Register a function of the request, the release and the item's record.

    It returns safe HTML, which is a section with its own `<h2>`, or "" if it has nothing to say.
    """
    _parts.append(draw)
    return draw


def drawn(request: PublicRequest, release: Release, record: Record) -> list[str]:
    """Draw every registered part that has something to say of the item."""
    return [html for draw in _parts if (html := draw(request, release, record))]
