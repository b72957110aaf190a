"""The cards of figures at the foot of the home page."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.template.loader import render_to_string

from studies.access import Rule, StaffRequest

CardContext = Callable[[StaffRequest], dict[str, Any]]


@dataclass(frozen=True)
class Card:
    template: str
    context: CardContext
    rule: Rule
    order: int


_cards: list[Card] = []


def add(template: str, *, rule: Rule, order: int) -> Callable[[CardContext], CardContext]:
    """Register a function that gives the context of one card."""

    def register(context: CardContext) -> CardContext:
        _cards.append(Card(template, context, rule, order))
        return context

    return register


def drawn_for(request: StaffRequest) -> list[str]:
    """Return the cards that this person may see, less those that have nothing to show."""
    drawn = (
        render_to_string(each.template, each.context(request), request)
        for each in sorted(_cards, key=attrgetter("order"))
        if each.rule.admits(request.roles)
    )
    return [each for each in drawn if each.strip()]
