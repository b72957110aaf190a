"""The search finds items by wording or code, topics by name, and sources by title."""

from itertools import islice

from django.urls import reverse

from items import access
from items.bank import index
from items.models import Item
from studies.access import StaffRequest
from studies.search import Hit, Hits, finder
from studies.words import SHORTEST_PREFIX, Query


@finder("Topics", rule=access.READ, order=20)
def topics(request: StaffRequest, query: Query, most: int) -> Hits:
    """Find topics by name or category. Those found by name come first, the shortest leading."""
    slug = request.study.slug
    rows = request.study.topics.values_list("pk", "name", "category")
    found = query.among((row, f"{row[1]} {row[2]}") for row in rows)
    best = sorted(found, key=lambda row: (not query.matches(row[1]), len(row[1]), row[1]))
    hits = [
        Hit(name, reverse("topic", args=[slug, pk]), category, query.is_all_of(name))
        for pk, name, category in best[:most]
    ]
    more = Hit("More among the topics", reverse("topics", args=[slug], query={"q": query.typed}))
    return Hits(hits, more if len(best) > most else None)


@finder("Items", rule=access.READ, order=30)
def items(request: StaffRequest, query: Query, most: int) -> Hits:
    """Find the item whose code was typed, and then the oldest items that have all the words."""
    study, (*finished, last) = request.study, query.words
    index.catch_up(study.pk)
    codes = {query.typed, query.typed.upper(), query.typed.lower()}
    coded = list(study.items.filter(code__in=codes).values_list("pk", flat=True))
    matches = index.matching(study, query.words, {}, unfinished=last)
    ids = list(dict.fromkeys([*coded, *index.oldest(matches, most)]))[:most]
    rows = Item.objects.select_related("current_revision").in_bulk(ids)
    hits = [
        Hit(
            item.revision.text,
            reverse("item", args=[study.slug, item.pk]),
            _note(item, query),
            item.pk in coded,
        )
        for item in (rows[pk] for pk in ids if pk in rows)
    ]
    # The bank would take a short last word for a whole one, and miss what was found here.
    sought = " ".join(finished) if len(last) < SHORTEST_PREFIX else query.typed
    bank = reverse("bank", args=[study.slug], query={"q": sought})
    more = Hit(f"All items with “{sought}”, in the bank", bank)
    return Hits(hits, more if hits and sought else None)


def _note(item: Item, query: Query) -> str:
    """Return an item's code and status, and the option by which it was found, if any."""
    facts = [item.code, item.get_status_display()]
    if not query.matches(f"{item.code} {item.revision.text}"):
        options = (each for each in item.revision.options if len(query.marked(each)) > 1)
        facts += [f"option “{option}”" for option in islice(options, 1)]
    return " · ".join(facts)


@finder("Sources", rule=access.READ, order=40)
def sources(request: StaffRequest, query: Query, most: int) -> Hits:
    """Find the newest sources by title.

    Each title is read here, since SQLite's LIKE knows the case of no letter outside ASCII.
    The outlet is read only for the hits, since SQLite has to pass over the whole text to reach it.
    """
    slug = request.study.slug
    newest = request.study.sources.order_by("-pk")
    ids = list(islice(query.among(newest.values_list("pk", "title")), most))
    hits = [
        Hit(title, reverse("source", args=[slug, pk]), outlet)
        for pk, title, outlet in newest.filter(pk__in=ids).values_list("pk", "title", "outlet")
    ]
    in_texts = reverse("sources", args=[slug], query={"q": query.typed})
    return Hits(hits, Hit("Look in the sources’ whole texts", in_texts))
