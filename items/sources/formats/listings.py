"""Read what lists an outlet's articles: a feed, a sitemap, or a page that links to them."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from email.utils import parsedate_tz
from html import escape, unescape
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from lxml import etree, html
from lxml.etree import _Element as Element

from items.sources import limits
from items.sources.addresses import without_tracking
from items.sources.outlets.entries import Entry, Link, Listing
from items.sources.text import decode, one_line
from tabular.errors import InputError
from tabular.limits import MB

_DECLARED = re.compile(rb"\s*<\?xml[^>]{0,100}?encoding\s*=\s*[\"']([\w-]+)")
# Servers claim these whatever they send, and the bytes themselves tell them apart.
_USUAL = re.compile(r"utf-?(8|16).*|iso-8859-1|latin1|(us-)?ascii|windows-1252", re.IGNORECASE)
_PROLOGUE = re.compile(r"\s+|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*>", re.DOTALL)
_ROOT = re.compile(r"<(?:\w+:)?(rss|RDF|feed|urlset|sitemapindex)[\s>/]")
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w{1,32};)?", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DAY_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](\d\d?)[/-]")
# WordPress ends each summary with the article's title and the outlet's name.
_SIGN_OFF = re.compile(r"The post .{1,400} (?:appeared first|first appeared) on .{1,200}$")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_NO_ARTICLE = re.compile(r"/?|/(?:tags?|category|author|topics?)/[^/]+(?:/page/\d+)?/?")
_NO_ARTICLES_MAP = re.compile(
    r"(?<![a-z])(?:tags?|category|categories|authors?|users|taxonomies|attachment)(?![a-z])"
    r"|^page-sitemap|posts-page|sitemap-pages"
)
_ATOM = "{http://www.w3.org/2005/Atom}"
# The children of a feed's item that are its own. Others, such as a picture's title, are not.
_OWN = ("", _ATOM, "{http://purl.org/rss/1.0/}", "{http://purl.org/dc/elements/1.1/}")
_MOST_FEEDS = 10


def parse(data: bytes, url: str, charset: str) -> Listing:
    """Return the articles and the further listings that the document at `url` names."""
    if data.startswith(b"\x1f\x8b"):
        data = _unpack(data, url)
    if not charset and (declared := _DECLARED.match(data)):
        charset = declared[1].decode()
    text = decode(data, url, "" if _USUAL.fullmatch(charset) else charset)
    start = 0
    while part := _PROLOGUE.match(text, start):
        start = part.end()
    if text.startswith("<!DOCTYPE", start):
        raise InputError(f"{url} defines XML entities of its own, which are not read.")
    if not (kind := _ROOT.match(text, start)):
        return _web_page(text, url)
    root = _tree("\n" * text.count("\n", 0, start) + text[start:], url)
    if kind[1] == "sitemapindex":
        return Listing("sitemap", links=list(_sitemaps(root, url)))
    return _sitemap(root, url) if kind[1] == "urlset" else _feed(root, url)


def _unpack(data: bytes, url: str) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{url} is a gzip file that is damaged or cut short.") from None
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{url} is over the limit of {limits.FILE_BYTES // MB} MB.")
    return data


def _tree(text: str, url: str) -> Element:
    """Parse XML that has lost its prologue, and so can neither define nor load an entity.

    Feeds often hold bare ampersands and HTML's entities, so those are mended first. lxml's own
    recovery would drop them, and with them a part of the URL in which they stand.
    """
    mended = _AMPERSAND.sub(_as_xml, _CONTROL.sub("", text))
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(mended.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{url} is damaged or cut short at line {error.lineno}.") from None


def _as_xml(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith("<") else escape(unescape(found[0]))


def _feed(root: Element, url: str) -> Listing:
    channel = root.find("{*}channel")
    channel = root if channel is None else channel
    listing = Listing("feed", name=_plain(_own(channel, "title"), limits.OUTLET_CHARACTERS))
    for item in root.iter("{*}item", "{*}entry"):
        if not (address := _address(item.base or "", _item_link(item), url)):
            listing.unusable += 1
            continue
        published = _day(_own(item, "pubDate", "published", "date")) or _day_in(address)
        summary = _own(item, "description", "summary", "content") or _text(item.find("{*}encoded"))
        categories = (
            _plain(each.get("label") or each.get("term") or _text(each), limits.OUTLET_CHARACTERS)
            for each in item.iterchildren("{*}category", "{*}subject")
        )
        listing.entries.append(
            Entry(
                url=address,
                title=_plain(_own(item, "title"), limits.TITLE_CHARACTERS),
                summary=_summary(summary),
                categories=list(dict.fromkeys(filter(None, categories)))[: limits.CATEGORIES],
                dated_on=published or _day(_own(item, "updated")),
                is_date_firm=published is not None,
            )
        )
    listing.next_page = _next_page(channel, url)
    return listing


def _item_link(item: Element) -> str:
    # FeedBurner keeps the article's own address apart from the link that counts readers.
    if original := _text(item.find("{*}origLink")):
        return original
    for link in item.iterchildren("{*}link"):
        if link.get("rel", "alternate") == "alternate" and (
            found := link.get("href") or _text(link)
        ):
            return found
    guid = next(item.iterchildren("{*}guid", "{*}id"), None)
    is_link = guid is not None and guid.get("isPermaLink") != "false" and "://" in _text(guid)
    return _text(guid) if is_link else ""


def _next_page(channel: Element, url: str) -> str:
    for link in channel.iterchildren(f"{_ATOM}link"):
        if link.get("rel") in ("next", "prev-archive"):
            return _address(link.base or "", link.get("href", ""), url)
    # WordPress pages its feeds without saying so, and many of its sites hide their generator.
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    is_wordpress = "wordpress" in _own(channel, "generator").lower() or "feed" in query
    if not (is_wordpress or re.search(r"/feed(/atom|/rss2?)?/?$", parts.path)):
        return ""
    page = query.get("paged", "1")
    query["paged"] = str(int(page) + 1 if page.isdecimal() else 2)
    return parts._replace(query=urlencode(query)).geturl()


def _sitemap(root: Element, url: str) -> Listing:
    listing = Listing("sitemap")
    for item in root.iterchildren("{*}url"):
        if not (address := _address("", _text(item.find("{*}loc")), url)):
            listing.unusable += 1
            continue
        parts = urlsplit(address)
        if _NO_ARTICLE.fullmatch(parts.path) and not parts.query:
            continue
        published = _day(_text(item.find("{*}news/{*}publication_date"))) or _day_in(address)
        keywords = _text(item.find("{*}news/{*}keywords")).split(",")[: limits.CATEGORIES]
        listing.entries.append(
            Entry(
                url=address,
                title=_plain(_text(item.find("{*}news/{*}title")), limits.TITLE_CHARACTERS),
                categories=[_plain(each, limits.OUTLET_CHARACTERS) for each in keywords if each],
                dated_on=published or _day(_text(item.find("{*}lastmod"))),
                is_date_firm=published is not None,
            )
        )
    return listing


def _sitemaps(root: Element, url: str) -> Iterator[Link]:
    for item in root.iterchildren("{*}sitemap"):
        address = _address("", _text(item.find("{*}loc")), url)
        if address and not _NO_ARTICLES_MAP.search(urlsplit(address).path.rpartition("/")[2]):
            yield Link(address, _day(_text(item.find("{*}lastmod"))))


def _web_page(text: str, url: str) -> Listing:
    try:
        page = html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    except etree.ParserError:
        raise InputError(f"{url} is empty.") from None
    names = page.xpath("//meta[@property='og:site_name']/@content") or [page.findtext(".//title")]
    listing = Listing("page", name=one_line(names[0] or "", limits.OUTLET_CHARACTERS))
    base = "".join(page.xpath("(//base/@href)[1]"))
    for link in page.iter("link"):
        roles = link.get("rel", "").lower().split()
        is_feed = "alternate" in roles and link.get("type", "").lower() in _FEED_TYPES
        address = _address(base, link.get("href", ""), url)
        is_comments = "comments" in address or link.get("title", "").endswith("Comments Feed")
        if address and (is_feed or "sitemap" in roles) and not is_comments:
            listing.links.append(Link(address))
    del listing.links[_MOST_FEEDS:]
    return listing


def _own(item: Element, *names: str) -> str:
    """Return the text of the first of these children that has any."""
    texts = (_text(item.find(space + name)) for name in names for space in _OWN)
    return next(filter(None, texts), "")


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext())).strip()


def _plain(markup: str, most: int) -> str:
    return one_line(unescape(_MARKUP.sub(" ", markup[: 100 * most])), most)


def _summary(markup: str) -> str:
    text = _SIGN_OFF.sub("", _plain(markup, 3 * limits.SUMMARY_CHARACTERS))
    return one_line(text, limits.SUMMARY_CHARACTERS)


def _address(base: str, link: str, url: str) -> str:
    """Return a link as a whole web address, or "" if it is none."""
    with suppress(InputError, ValueError):
        if link.strip():
            return without_tracking(urljoin(urljoin(url, base), link.strip()))
    return ""


def _day(text: str) -> date | None:
    """Return the day as the outlet states it, in its own time zone."""
    with suppress(ValueError, OverflowError):
        if found := _ISO_DAY.match(text):
            return date.fromisoformat(found[0])
        if parts := parsedate_tz(text) or parsedate_tz(f"{text} 00:00"):
            return date(*parts[:3])
    return None


def _day_in(address: str) -> date | None:
    with suppress(ValueError):
        if found := _DAY_IN_PATH.search(address):
            return date(*map(int, found.groups()))
    return None
