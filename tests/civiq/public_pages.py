"""Crawl a study's public site as a reader without JavaScript can, and weigh its pages."""

import re
from collections import Counter, deque
from dataclasses import dataclass
from functools import cache, cached_property
from html.parser import HTMLParser
from itertools import product
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from django.contrib.staticfiles import finders

from tests.civiq.staff_pages import REPEATS, SWAP, route_of
from tests.civiq.test_urls import routes
from tests.fixtures.site import assert_usable

SITE = "/benchmarks/<slug:study>/"
MOST_BYTES = 100_000
# These show a stranger nothing. `test_urls.py` visits them with every kind of account.
NEED_AN_ACCOUNT = tuple(
    SITE + start
    for start in (
        "access/renew/",
        "access/sign/",
        "releases/<int:version>/controlled/",
        "leaderboard/<int:version>/uploads/",
    )
)


def public_routes():
    found = {route for route, _ in routes() if route.startswith("/benchmarks/")}
    return {route for route in found if not route.startswith(NEED_AN_ACCOUNT)}


class Markup(HTMLParser):
    """Collect what a page links to, what its GET forms can ask for, and what it loads."""

    def __init__(self, html):
        super().__init__()
        self.links, self.loads, self._fields = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a" and given.get("href"):
            self.links.append(given["href"])
        elif tag == "link" and given["rel"] == "stylesheet":
            self.loads.append(given["href"])
        elif "src" in given:
            self.loads.append(given["src"])
        elif tag == "form" and given.get("method", "get") == "get":
            self._action, self._fields = given.get("action", ""), {}
        elif self._fields is not None and tag == "option":
            self._fields[self._name].append(given["value"])
        elif self._fields is not None and "name" in given:
            self._name = given["name"]
            values = self._fields.setdefault(self._name, [])
            values += [] if tag == "select" else [given.get("value", "")]

    def handle_endtag(self, tag):
        if tag == "form" and self._fields is not None:
            for values in product(*self._fields.values()):
                query = urlencode(dict(zip(self._fields, values, strict=True)))
                self.links.append(f"{urlsplit(self._action).path}?{query}")
            self._fields = None


@dataclass
class Visit:
    address: str
    status: int
    content_type: str
    text: str

    @property
    def route(self):
        return route_of(self.address)

    @property
    def is_page(self):
        return self.content_type.startswith("text/html")

    @cached_property
    def markup(self):
        return Markup(self.text if self.is_page else "")

    @property
    def size(self):
        """Its bytes before compression, with those of all that it loads."""
        static = [each for each in self.markup.loads if each.startswith("/static/")]
        return len(self.text.encode()) + sum(map(_static_size, static))


def crawl(fetch, start, kind_of=lambda address: address, most=1):
    """Yield a visit to each address under `start` that links and forms lead to.

    `fetch` returns an address's status, type and text. It takes `most` addresses of each kind.
    """
    waiting, seen, taken = deque([start]), {start}, Counter()
    while waiting:
        address = waiting.popleft()
        yield (visit := Visit(address, *fetch(address)))
        for link in visit.markup.links:
            parts = urlsplit(urljoin(address, link))
            query = urlencode(sorted(parse_qsl(parts.query)))
            found = parts.path + (f"?{query}" if query else "")
            if found.startswith(start) and found not in seen and taken[kind_of(found)] < most:
                seen.add(found)
                taken[kind_of(found)] += 1
                waiting.append(found)


def faults_of_reach(visits):
    """Name each broken link, each page that is too large, and each route that showed nothing."""
    shown = [visit for visit in visits if not (visit.route or "").startswith(NEED_AN_ACCOUNT)]
    missed = public_routes() - {visit.route for visit in shown if visit.status == 200}
    return [
        *(f"{visit.address} gave {visit.status}" for visit in shown if visit.status >= 400),
        *(f"{v.address} has {v.size} bytes" for v in shown if v.is_page and v.size >= MOST_BYTES),
        *(f"no link leads to {route}" for route in sorted(missed)),
    ]


def kind_of_page(address):
    """Tell pages apart by their route and the choices made on it, in whichever language."""
    parts = urlsplit(address)
    name = parts.path.rpartition("/")[2]
    return route_of(address), name, frozenset(dict(parse_qsl(parts.query))) - {"lang", "prompts"}


def faults_of_use(page, blank, site, visits):
    """Run axe on each page with all of it unfolded. `blank` shows those that are whole files."""
    faults = []
    for visit in (each for each in visits if each.is_page and each.status == 200):
        if "<style" in visit.text:
            (shown := blank).set_content(visit.text)
        else:
            (shown := page).evaluate(SWAP, [site + visit.address, visit.text])
        shown.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
        try:
            assert_usable(shown, besides=REPEATS)
        except AssertionError as fault:
            faults.append(f"{visit.address}: {fault}")
    return faults


@cache
def _static_size(address):
    name = re.sub(r"\.[0-9a-f]{12}(?=\.)", "", address.removeprefix("/static/"))
    return Path(finders.find(name)).stat().st_size
