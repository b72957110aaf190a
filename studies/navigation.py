"""The staff site's places and the sections of its front page, which higher packages register."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest
from django.urls import reverse

from studies import waiting
from studies.access import Rule, StaffRequest
from studies.models import Role

FrontSection = Callable[[HttpRequest], str]

# They are listed in this order, which is that of the work.
Section = Literal["Home", "Sources", "Items", "Review", "Survey", "Data", "Scoring", "Settings"]
SECTIONS: tuple[Section, ...] = get_args(Section)


@dataclass(frozen=True)
class Tab:
    """A page that the navigation leads to. The pages below its address belong to it."""

    label: str
    url_name: str
    section: Section
    rule: Rule
    order: int
    group: str
    hidden_from: frozenset[Role]

    def is_listed_for(self, roles: frozenset[Role]) -> bool:
        return self.rule.admits(roles - self.hidden_from)


@dataclass(frozen=True)
class Link:
    """A tab or a section, as one person sees it on one page."""

    label: str
    url: str
    count: int
    is_current: bool
    group: str = ""
    section: str = ""
    tabs: list["Link"] = field(default_factory=list)

    @property
    def shown_count(self) -> str:
        return waiting.shown(self.count)


@dataclass(frozen=True)
class Navigation:
    places: list[Link]

    @property
    def trail(self) -> list[Link]:
        """Return the section and the tab that this page belongs to."""
        links = (link for place in self.places for link in (place, *place.tabs))
        return [link for link in links if link.is_current]

    @property
    def shown_count(self) -> str:
        total = sum(place.count for place in self.places)
        return waiting.shown(total) if total else ""


_tabs: list[Tab] = []
_front: list[FrontSection] = []


def add_tab(
    label: str,
    url_name: str,
    *,
    section: Section,
    rule: Rule,
    order: int,
    group: str = "",
    hidden_from: Iterable[Role] = (),
) -> None:
    """Register a tab of the staff pages.

    `group` is a caption over neighbouring tabs of a long section. `hidden_from` names roles that
    may open the page but have no work there, so that it does not crowd their navigation. Someone
    who has only one tab of a section sees the tab's label in place of the section's.
    """
    if section not in SECTIONS:
        raise ImproperlyConfigured(f"The tab {label} needs one of the sections {SECTIONS}.")
    _tabs.append(Tab(label, url_name, section, rule, order, group, frozenset(hidden_from)))


def tabs_for(request: StaffRequest) -> list[Tab]:
    """Return every tab that this person may open, listed or not, in the order of the work."""
    admitted = (tab for tab in _tabs if tab.rule.admits(request.roles))
    return sorted(admitted, key=lambda tab: (SECTIONS.index(tab.section), tab.order))


def navigation_for(request: StaffRequest) -> Navigation:
    """Return this person's places, with the counts of what waits for them.

    The current tab is the one with the longest address that this page's address starts with. A
    hidden tab is listed while it is the current one.
    """
    tabs = {reverse(tab.url_name, args=[request.study.slug]): tab for tab in tabs_for(request)}
    home = request.study.get_absolute_url()
    above = (url for url in tabs if request.path.startswith(url) and url != home)
    here = max(above, key=len, default=request.path)
    counts = waiting.counts_by_tab(request)
    sections: dict[Section, list[Link]] = {}
    for url, tab in tabs.items():
        if url == here or tab.is_listed_for(request.roles):
            link = Link(tab.label, url, counts.get(tab.url_name, 0), url == here, tab.group)
            sections.setdefault(tab.section, []).append(link)
    return Navigation([_place(section, links) for section, links in sections.items()])


def _place(section: Section, tabs: list[Link]) -> Link:
    is_alone = len(tabs) == 1
    return Link(
        label=tabs[0].label if is_alone else section,
        url=tabs[0].url,
        count=sum(tab.count for tab in tabs),
        is_current=any(tab.is_current for tab in tabs),
        section=section,
        tabs=[] if is_alone else tabs,
    )


def on_front_page(draw: FrontSection) -> FrontSection:
    """Register a function that draws a section of the site's front page, or returns ""."""
    _front.append(draw)
    return draw


def front_sections(request: HttpRequest) -> list[str]:
    return [draw(request) for draw in _front]


def context(request: StaffRequest) -> dict[str, Any]:
    """Give the templates of a study's pages the study and its navigation."""
    if not hasattr(request, "study"):
        return {}
    return {"study": request.study, "navigation": lambda: navigation_for(request)}
