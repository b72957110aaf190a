"""The site's tabs and the sections of its front page, which higher packages register."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from studies.access import Rule, StaffRequest

FrontSection = Callable[[HttpRequest], str]


@dataclass(frozen=True)
class Tab:
    label: str
    url_name: str
    section: str
    rule: Rule
    order: int


@dataclass(frozen=True)
class Place:
    label: str
    url: str
    is_current: bool


@dataclass(frozen=True)
class Navigation:
    sections: list[Place]
    tabs: list[Place]  # of the current section


_tabs: list[Tab] = []
_front: list[FrontSection] = []


def add_tab(label: str, url_name: str, *, rule: Rule, order: int, section: str = "") -> None:
    """Register a tab of the staff pages.

    A section leads to the first of its tabs that one may open. A lone tab is its own section.
    """
    _tabs.append(Tab(label, url_name, section or label, rule, order))


def on_front_page(draw: FrontSection) -> FrontSection:
    """Register a function that draws a section of the site's front page, or returns ""."""
    _front.append(draw)
    return draw


def front_sections(request: HttpRequest) -> list[str]:
    return [draw(request) for draw in _front]


def navigation_for(request: StaffRequest) -> Navigation:
    """Return the sections and tabs that this person may open.

    The current tab is the one with the longest address that this page's address starts with.
    """
    tabs = {
        reverse(tab.url_name, args=[request.study.slug]): tab
        for tab in sorted(_tabs, key=attrgetter("order"))
        if tab.rule.admits(request.roles)
    }
    here = max(filter(request.path.startswith, tabs), key=len, default="")
    section = tabs[here].section if here else ""
    sections: dict[str, Place] = {}
    for url, tab in tabs.items():
        sections.setdefault(tab.section, Place(tab.section, url, tab.section == section))
    return Navigation(
        list(sections.values()),
        [Place(tab.label, url, url == here) for url, tab in tabs.items() if tab.section == section],
    )


def context(request: StaffRequest) -> dict[str, Any]:
    """Give the templates of a study's pages the study and its tabs."""
    if not hasattr(request, "study"):
        return {}
    return {"study": request.study, "navigation": lambda: navigation_for(request)}
