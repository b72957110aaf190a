"""Reading feeds, sitemaps and robots.txt, and telling one page's URLs from another's."""

import gzip
import random
from contextlib import suppress
from datetime import date

import pytest

from items.sources.addresses import page_key, without_tracking
from items.sources.formats.listings import parse
from items.sources.outlets.entries import Entry
from items.sources.robots import Rules
from tabular.errors import InputError
from tests.items.sources.outlet_sites import SITEMAP, Story, rss

URL = "https://news.test/rss"
DAY = date(2021, 1, 26)
CAFE = Entry("https://news.test/a?p=1&x=2", "Café & pier", "Rents’ rise.", ["Housing"], DAY, True)
FEED = rss([Story(CAFE.url, CAFE.title, CAFE.summary, "Housing")])
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="urn:m" xml:base="/">
<link rel="next" href="page/2"/><entry><m:title>A picture</m:title>
<title type="html">Caf&amp;eacute; &amp;amp; &lt;i>pier&lt;/i></title>
<link rel="replies" href="c"/><link href="a?p=1&amp;utm_source=x&amp;x=2#top"/>
<updated>2022-02-02T00:00:00Z</updated><published>2021-01-26T23:30:00-05:00</published>
<summary type="xhtml"><div>Rents’ <b>rise.</b></div></summary><category term="Housing"/>
</entry></feed>"""
RDF = """<r:RDF xmlns:r="urn:r" xmlns="http://purl.org/rss/1.0/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><channel/><item><title>Caf&eacute; & pier</title>
<link>/a?p=1&x=2</link><dc:date>2021-01-26</dc:date><dc:subject>Housing</dc:subject>
<description>Rents&rsquo; rise. The post Pier appeared first on Ferry News.</description>
</item></r:RDF>"""


@pytest.mark.parametrize(
    "data",
    [
        FEED.encode(),
        ATOM.encode(),
        RDF.encode(),
        gzip.compress(FEED.encode()),
        f"\n\n{FEED}".encode("utf-8-sig"),
        FEED.encode("cp1252"),
        FEED.encode("utf-16"),
        FEED.replace("UTF-8", "macintosh").encode("macintosh"),
        FEED.replace("<rss", '<!DOCTYPE rss SYSTEM "rss.dtd"><rss').encode(),
    ],
    ids=lambda data: "",
)
def test_every_form_of_feed_gives_the_same_article(data):
    assert parse(data, URL, "").entries == [CAFE]


def test_a_feed_names_its_next_page_or_is_paged_like_wordpress():
    assert parse(ATOM.encode(), URL, "").next_page == "https://news.test/page/2"
    assert parse(FEED.encode(), URL, "").next_page == ""
    paged = parse(FEED.encode(), "https://news.test/?feed=rss2&paged=9", "")
    assert paged.next_page == "https://news.test/?feed=rss2&paged=10"


def test_a_news_sitemap_gives_titles_and_an_address_may_give_the_date():
    text = f"""<urlset {SITEMAP} xmlns:n="urn:n"><url><loc>https://news.test/a</loc><n:news>
    <n:title>Pier</n:title><n:publication_date>2021-01-26</n:publication_date>
    <n:keywords>Rents, Tides</n:keywords></n:news></url>
    <url><loc>https://news.test/2021/01/26/b</loc><lastmod>2022-02-02</lastmod></url>
    <url><loc>https://news.test/tag/piers/</loc></url></urlset>"""
    assert parse(text.encode(), URL, "").entries == [
        Entry("https://news.test/a", "Pier", "", ["Rents", "Tides"], DAY, True),
        Entry("https://news.test/2021/01/26/b", "", "", [], DAY, True),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rss>&b;</rss>', "XML entities"),
        (b'<!-- -->\n<!DOCTYPE rss [<!ENTITY a SYSTEM "own.txt">]><rss>&a;</rss>', "XML entities"),
        (gzip.compress(bytes(26_000_000), 1), "limit of 25 MB"),
        (gzip.compress(FEED.encode())[:-20], "cut short"),
        (FEED.encode()[:-30], "cut short at line 3"),
        (b"<rss>" + b"<a>" * 10_000, "damaged"),
        (b"", "empty"),
    ],
    ids=lambda value: "",
)
def test_a_bomb_or_a_damaged_listing_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        parse(data, URL, "")


def test_a_mangled_feed_is_read_or_refused_and_never_crashes():
    rng = random.Random(1)
    for _ in range(600):
        text = list(rng.choice([FEED, ATOM, RDF]))
        for _ in range(3):
            text[rng.randrange(len(text))] = rng.choice(["", "9", "&", "[", ":", "/", "%", "&#0;"])
        with suppress(InputError):
            for entry in parse("".join(text).encode(), URL, "").entries:
                assert page_key(entry.url)
                assert "\0" not in entry.title + entry.summary


def test_the_spellings_of_one_page_share_a_key_and_other_pages_do_not():
    same = [
        "https://news.test/caf%C3%A9?a=1&b=2",
        "http://WWW.News.test:80/café/?b=2&a=1#top",
        "https://news.test/caf%c3%a9/?utm_source=rss&a=1&fbclid=x&b=2&source=rss-1",
    ]
    others = ["?a=1", "?a=1&b=3", "?a=1&b=2&source=7", "/2?a=1&b=2"]
    assert len(set(map(page_key, same))) == 1
    assert len({page_key(same[0]), *(page_key(f"https://news.test/café{x}") for x in others)}) == 5
    assert without_tracking("https://news.test/?p=7&utm_x=1&flag") == "https://news.test/?p=7&flag"


@pytest.mark.parametrize(
    ("path", "is_allowed"),
    [
        ("/", True),
        ("/?s=pier", False),
        ("/private/a", False),
        ("/private/open/a", True),
        ("/a/b.pdf", False),
        ("/a/b.pdf?x", True),
        ("/caf%C3%A9", False),
        ("/exact", False),
        ("/exactly", True),
    ],
)
def test_the_longest_rule_of_robots_txt_decides(path, is_allowed):
    rules = Rules.parse(
        "User-agent: other\nDisallow: /\n\nUser-agent: *\nUser-agent: more\nDisallow:\n"
        "Disallow: /private # not ours\nAllow: /private/open\nDisallow: /*.pdf$\nDisallow: /?\n"
        "disallow: /café\nDisallow: /exact$"
    )
    assert rules.allow(path) == is_allowed


def test_rules_for_civiq_replace_those_for_everyone():
    rules = Rules.parse("User-agent: *\nDisallow: /\nUser-agent: Civiq\nCrawl-delay: 2.5")
    assert (rules.allow("/a"), rules.pause) == (True, 2.5)
