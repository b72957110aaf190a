"""Keep the sections beside an item on its screen, which other parts and packages register."""

from collections.abc import Callable
from typing import Any

from django.template.loader import render_to_string

from items.models import Item
from studies.access import StaffRequest

# Gives a section's context, or None where it has nothing to say about the item.
AidContext = Callable[[StaffRequest, Item], dict[str, Any] | None]

_aids: dict[int, tuple[str, AidContext]] = {}


def aid(template: str, *, order: int) -> Callable[[AidContext], AidContext]:
    """Register a section of the review screen, with a function that gives its context."""

    def register(context: AidContext) -> AidContext:
        _aids[order] = (template, context)
        return context

    return register


def aids_for(request: StaffRequest, item: Item) -> list[str]:
    """Render each registered section that has something to say about the item."""
    return [
        render_to_string(template, {"item": item, **said}, request)
        for _, (template, context) in sorted(_aids.items())
        if (said := context(request, item)) is not None
    ]
