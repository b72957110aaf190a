"""Find pages by their names, and by the everyday words in `pages.toml`."""

import tomllib
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from pathlib import Path

from django.urls import resolve, reverse

from studies import navigation
from studies.access import StaffRequest
from studies.search import Hit, Hits
from studies.words import Query, words_of

# People ask "how do I invite someone", and these words of that say nothing about the page.
_FILLERS = frozenset(words_of("a an the my our I do to of for and how where can is page"))
_PLACES = {"account": "Your account", "site": "The site"}


@cache
def described() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("pages.toml").read_text("utf-8"))


def find_pages(request: StaffRequest, query: Query, most: int) -> Hits:
    """Return the pages that match.

    Those come first that have most of the words in their name, and then those that list one of them
    earliest among their everyday words.
    """
    words = [word for word in query.words if word not in _FILLERS] or query.words
    singular = Query(query.typed, tuple(map(_singular, words)))
    ranked = []
    for page, everyday in _pages(request):
        if singular.matches(f"{page.title} {page.note} {everyday}"):
            named = sum(is_sought for _, is_sought in singular.marked(page.title))
            is_exact = query.is_all_of(page.title)
            lead_in, _ = singular.marked(everyday)[0]
            hit = Hit(page.title, page.url, page.note, is_exact)
            ranked.append(((not is_exact, -named, 0 if named else lead_in.count(" ")), hit))
    return Hits([hit for _, hit in sorted(ranked, key=itemgetter(0))[:most]])


def _singular(word: str) -> str:
    """Drop a final s. What is left is a beginning of both the singular and the plural."""
    return word.removesuffix("s") if len(word) > 3 else word


def _pages(request: StaffRequest) -> Iterator[tuple[Hit, str]]:
    """Yield each page that this person may open, with its everyday words."""
    slug = request.study.slug
    tabs = {tab.url_name: tab for tab in navigation.tabs_for(request)}
    for name, tab in tabs.items():
        place = "" if tab.section == tab.label else tab.section
        words = described().get(name, {}).get("words", "")
        yield Hit(tab.label, reverse(name, args=[slug]), place), words
    for name, page in described().items():
        if "label" not in page or name in tabs:
            continue
        if on := page.get("on"):
            if on == "account" or request.user.is_superuser:
                yield Hit(page["label"], reverse(name), _PLACES[on]), page["words"]
        elif resolve(url := reverse(name, args=[slug])).func.rule.admits(request.roles):  # type: ignore[attr-defined]
            yield Hit(page["label"], url), page["words"]
