"""The one search of a study's staff pages. Each package registers what it can find.

A package does so in its `findable.py`. Respondents and their answers are never searched.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from studies.access import Rule, StaffRequest
from studies.words import Query


@dataclass(frozen=True)
class Hit:
    """A hit is one thing that was found, or a link to more of them."""

    title: str
    url: str
    note: str = ""
    is_exact: bool = False  # The query is its whole name or code.


@dataclass(frozen=True)
class Hits:
    """A finder gives its best hits first, and perhaps a page that may have more."""

    best: list[Hit]
    more: Hit | None = None


Find = Callable[[StaffRequest, Query, int], Hits]


@dataclass(frozen=True)
class _Finder:
    label: str
    find: Find
    rule: Rule
    order: int


_finders: list[_Finder] = []


def finder(label: str, *, rule: Rule, order: int) -> Callable[[Find], Find]:
    """Register a function that finds up to so many things of one sort in the request's study.

    It is called only for those whom the rule admits, which must be the rule of the hits' pages.
    """

    def register(find: Find) -> Find:
        _finders.append(_Finder(label, find, rule, order))
        return find

    return register


def search(request: StaffRequest, query: Query, most: int) -> dict[str, Hits]:
    """Return what this person may see of each sort, by its label. An exact hit's sort is first."""
    found = [
        (each.label, each.find(request, query, most))
        for each in sorted(_finders, key=attrgetter("order"))
        if query.words and each.rule.admits(request.roles)
    ]
    return dict(sorted(found, key=lambda pair: not any(hit.is_exact for hit in pair[1].best)))
