"""Describe what a feed, a sitemap or a home page lists."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal


@dataclass(frozen=True)
class Entry:
    url: str
    title: str = ""
    summary: str = ""
    categories: list[str] = field(default_factory=list)
    dated_on: date | None = None
    is_date_firm: bool = False  # Otherwise it is the day of the page's last change.


@dataclass(frozen=True)
class Link:
    url: str
    changed_on: date | None = None


@dataclass
class Listing:
    kind: Literal["page", "feed", "sitemap"]
    name: str = ""
    entries: list[Entry] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)  # to feeds and sitemaps
    next_page: str = ""  # of a feed, with older articles
    unusable: int = 0  # entries with no web address
