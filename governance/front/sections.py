"""Let a higher package draw a part of a study's front page and of its community report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from governance.public import PublicRequest
from governance.releases.models import Release


@dataclass(frozen=True)
class Section:
    """Hold a drawn part of a page, and the names of the static stylesheets that it needs."""

    html: str
    stylesheets: Sequence[str] = ()


# A function returns None when it has nothing to show.
Draw = Callable[[PublicRequest, Release], Section | None]

_front_page: list[Draw] = []
_report: list[Draw] = []


def on_front_page(draw: Draw) -> Draw:
    """Register a function that draws a part of the front page, after the findings."""
    _front_page.append(draw)
    return draw


def in_report(draw: Draw) -> Draw:
    """Register a function that draws a part of the community report, after the groups."""
    _report.append(draw)
    return draw


def of_front_page(request: PublicRequest, release: Release) -> list[Section]:
    """Draw every registered part of the front page."""
    return [section for draw in _front_page if (section := draw(request, release))]


def of_report(request: PublicRequest, release: Release) -> list[Section]:
    """Draw every registered part of the community report."""
    return [section for draw in _report if (section := draw(request, release))]
