"""Say whom the study is waiting for, and for what."""

from collections.abc import Callable
from dataclasses import dataclass

from studies import waiting
from studies.access import Rule, StaffRequest
from studies.home import steps
from studies.models import Membership, Role

MOST_SHOWN = 4
MOST_NAMED = 3


@dataclass(frozen=True)
class Holdup:
    """One kind of thing that can wait for a colleague. `add` describes the fields."""

    one: str
    many: str
    by: Rule
    seen_by: Rule
    find: waiting.Finder
    applies: waiting.Condition


@dataclass(frozen=True)
class Wait:
    what: str
    roles: str
    names: list[str]
    more: int  # people who could do it, and are not named


_holdups: list[Holdup] = []


def add(
    one: str,
    many: str,
    *,
    by: Rule,
    seen_by: Rule,
    applies: waiting.Condition = waiting.until_closed,
) -> Callable[[waiting.Finder], waiting.Finder]:
    """Register a function that finds what waits for someone other than the request's user.

    `by` says who can do it, and `seen_by` who may know of it. The rest is as in `waiting.add`.
    """

    def register(find: waiting.Finder) -> waiting.Finder:
        _holdups.append(Holdup(one, many, by, seen_by, find, applies))
        return find

    return register


@waiting.once_a_request
def memberships(request: StaffRequest) -> list[Membership]:
    """Return who holds which role in the study, by name."""
    return list(request.study.memberships.select_related("user").order_by("user__username"))


def holders(request: StaffRequest, rule: Rule) -> list[str]:
    """Name the colleagues whom a rule admits."""
    held = (each for each in memberships(request) if Role(each.role) in rule.roles)
    return list(dict.fromkeys(str(each.user) for each in held if each.user != request.user))


def waited_for(request: StaffRequest) -> list[Wait]:
    """Return the first few things that only a colleague can move on."""
    found = [
        (waiting.worded(each.one, each.many, count), each.by)
        for each in _holdups
        if each.seen_by.admits(request.roles)
        and each.applies(request.study)
        and (count := waiting.counted(each.find(request)))
    ]
    named = {by for _, by in found}
    found += [
        (step.task, step.by)
        for step in steps.of(request)
        if step.by not in named and not step.by.admits(request.roles) and step.is_due(request)
    ]
    return [_wait(what, by, holders(request, by)) for what, by in found[:MOST_SHOWN]]


def _wait(what: str, by: Rule, names: list[str]) -> Wait:
    return Wait(what, by.needed, names[:MOST_NAMED], len(names[MOST_NAMED:]))
