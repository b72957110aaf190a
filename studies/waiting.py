"""What waits on a person: the one list behind the home page and the navigation's counts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet

from studies.access import Rule, StaffRequest

MOST = 999

Finder = Callable[[StaffRequest], QuerySet[Any] | int]


@dataclass(frozen=True)
class Duty:
    """One kind of decision that a person can be asked for."""

    one: str
    many: str
    why: str
    tab: str
    rule: Rule
    order: int
    find: Finder


_duties: list[Duty] = []


def add(
    one: str, many: str, *, why: str, tab: str, rule: Rule, order: int
) -> Callable[[Finder], Finder]:
    """Register a function that finds what waits for the request's user, as rows or as a count.

    `one` and `many` say what to do, as in "Review 1 item" and "Review {count} items", and `why`
    says what hangs on it. `tab` names the page where it is done. A lower `order` is more urgent.
    The function runs for every staff page, so it must be quick in a large study.
    """

    def register(find: Finder) -> Finder:
        _duties.append(Duty(one, many, why, tab, rule, order, find))
        return find

    return register


def shown(count: int) -> str:
    """Write a count that may have stopped at the limit."""
    return f"{MOST}+" if count > MOST else str(count)


def counts_by_tab(request: StaffRequest) -> dict[str, int]:
    """Return how many things wait for this person under each tab that has any."""
    counts: Counter[str] = Counter()
    for duty in sorted(_duties, key=attrgetter("order")):
        if duty.rule.admits(request.roles):
            found = duty.find(request)
            counts[duty.tab] += found if isinstance(found, int) else found[: MOST + 1].count()
    return dict(+counts)
