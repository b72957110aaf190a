"""Feeds and sitemaps as outlets publish them, for the tests' own servers."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from email.utils import format_datetime
from html import escape

XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
SITEMAP = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


@dataclass(frozen=True)
class Story:
    url: str
    title: str = ""
    summary: str = ""
    category: str = ""
    day: date = date(2021, 1, 26)


def rss(stories, head=""):
    items = "".join(
        f"<item><title>{escape(each.title)}</title><link>{escape(each.url)}</link>"
        f"<pubDate>{format_datetime(datetime(*each.day.timetuple()[:3]))}</pubDate>"
        f"<category>{escape(each.category)}</category>"
        f"<description><![CDATA[<p>{escape(each.summary)}</p>]]></description></item>\n"
        for each in stories
    )
    return (
        f'{XML}<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"><channel>'
        f"<title>Harbour Gazette</title>{head}\n{items}</channel></rss>"
    )


def sitemap(urls, changed="2022-03-04", entry="url", root="urlset"):
    rows = "".join(
        f"<{entry}><loc>{escape(url)}</loc><lastmod>{changed}</lastmod></{entry}>" for url in urls
    )
    return f"{XML}<{root} {SITEMAP}>{rows}</{root}>"


def index(urls, changed="2022-03-04"):
    return sitemap(urls, changed, "sitemap", "sitemapindex")


def publish(site, titles, start=0):
    """Give each title a page of its own, and return their stories, the latest first."""
    return [
        Story(
            site.add(f"/news/{number}/", f"The text of article {number}."),
            title,
            day=date(2021, 1, 1) + timedelta(days=number),
        )
        for number, title in enumerate(titles, start)
    ][::-1]


def wordpress(site, stories, per_page=2):
    """Serve a home page and a paged feed, whose links carry tracking parameters."""
    link = '<link rel="alternate" type="application/rss+xml" href="{}">'
    head = link.format("/feed/") + link.format("/comments/feed/")
    site.add("/", f"<title>Harbour Gazette</title>{head}", Content_Type="text/html")
    tracked = [Story(**vars(each) | {"url": f"{each.url}?utm_source=rss"}) for each in stories]
    for page, start in enumerate(range(0, len(stories), per_page), 1):
        path = "/feed/" if page == 1 else f"/feed/?paged={page}"
        site.add(path, rss(tracked[start : start + per_page]), Content_Type="application/rss+xml")
