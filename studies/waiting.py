"""What waits on a person: the one list behind the home page and the navigation's counts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from operator import attrgetter
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.urls import reverse

from studies.access import Rule, StaffRequest
from studies.models import Study

MOST = 999

Found = TypeVar("Found")
Finder = Callable[[StaffRequest], QuerySet[Any] | int]
AnyFinder = TypeVar("AnyFinder", bound=Finder)
Condition = Callable[[Study], bool]


def always(study: Study) -> bool:
    return True


def until_closed(study: Study) -> bool:
    return study.closed_on is None


def until_answers_are_deleted(study: Study) -> bool:
    return not study.is_forgetting


def once_a_request(find: Callable[[StaffRequest], Found]) -> Callable[[StaffRequest], Found]:
    """Keep a function's result on the request, since a page and its navigation both ask."""

    @wraps(find)
    def remembered(request: StaffRequest) -> Found:
        known: dict[Any, Found] = vars(request).setdefault("remembered", {})
        if find not in known:
            known[find] = find(request)
        return known[find]

    return remembered


@dataclass(frozen=True)
class Duty:
    """One kind of decision that a person can be asked for. `add` describes the fields."""

    one: str
    many: str
    why: str
    tab: str
    rule: Rule
    order: int
    find: Finder
    page: Callable[[StaffRequest, Any], str] | None
    applies: Condition


@dataclass(frozen=True)
class Task:
    """A duty, with how many of its kind wait for the person who made the request."""

    duty: Duty
    count: int
    request: StaffRequest

    @property
    def title(self) -> str:
        return worded(self.duty.one, self.duty.many, self.count)

    @property
    def url(self) -> str:
        if self.duty.page:
            return self.duty.page(self.request, self.duty.find(self.request))
        return reverse(self.duty.tab, args=[self.request.study.slug])


DUTIES: list[Duty] = []


def add(
    one: str,
    many: str = "",
    *,
    why: str,
    tab: str,
    rule: Rule,
    order: int,
    page: Callable[[StaffRequest, Any], str] | None = None,
    applies: Condition = until_closed,
) -> Callable[[AnyFinder], AnyFinder]:
    """Register a function that finds what waits for the request's user, as rows or as a count.

    The function runs for every staff page, so it must be quick in a large study.

    Args:
        one: What to do about one, such as "Review 1 item".
        many: What to do about several, such as "Review {count} items".
        why: What hangs on it, in a sentence or two.
        tab: The name of the page whose tab shows the count.
        rule: Who is asked.
        order: The lowest is the person's next step.
        page: Gives the address at which to start, if that is not the tab's own. It is passed
            the request and what was found.
        applies: Tells whether a study still has any use for the decision.
    """

    def register(find: AnyFinder) -> AnyFinder:
        DUTIES.append(Duty(one, many or one, why, tab, rule, order, find, page, applies))
        return find

    return register


def counted(found: QuerySet[Any] | int) -> int:
    """Count what a finder returned, and stop just past `MOST`."""
    if isinstance(found, int):
        return min(found, MOST + 1)
    # To count a slice, Django would word a second query around it, which costs more than the rows.
    return len(found.order_by().values_list("pk")[: MOST + 1])


def shown(count: int) -> str:
    """Write a count that may have stopped at the limit."""
    return f"{MOST}+" if count > MOST else str(count)


def worded(one: str, many: str, count: int) -> str:
    return one if count == 1 else many.format(count=shown(count))


@once_a_request
def tasks(request: StaffRequest) -> list[Task]:
    """Return all that waits for this person, the most urgent first."""
    return [
        Task(duty, count, request)
        for duty in sorted(DUTIES, key=attrgetter("order"))
        if duty.rule.admits(request.roles)
        and duty.applies(request.study)
        and (count := counted(duty.find(request)))
    ]


def counts_by_tab(request: StaffRequest) -> dict[str, int]:
    """Return how many things wait for this person under each tab that has any."""
    counts: Counter[str] = Counter()
    for task in tasks(request):
        counts[task.duty.tab] += task.count
    return dict(counts)
