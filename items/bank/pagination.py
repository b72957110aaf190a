"""The bank is cut into pages here. Each starts from an id, so the last is as quick as the first."""

from dataclasses import dataclass

from items.bank.search import Found
from items.models import Item
from studies.pages import PAGE_SIZE

MOST_COUNTED = 1_000
END = 2**63 - 1

_SHOWN = (
    *("code", "kind", "status", "is_held", "topic__name", "source__title", "assignee__username"),
    *("current_revision__text", "current_revision__misquotes"),
)


@dataclass(frozen=True)
class Page:
    """A page holds the items on show, and says how many match in all."""

    items: list[Item]
    count: int
    is_capped: bool  # more match than `count`
    has_previous: bool
    has_next: bool


def page_of(found: Found, *, after: int | None = None, before: int | None = None) -> Page:
    """Return the items that follow the id `after`, or lead up to the id `before`."""
    low, high = (0, before) if before else (after or 0, END)
    ids = found.items.values_list("pk", flat=True)
    counted = list(ids[: MOST_COUNTED + 1]) if found.ids is None else found.ids
    is_capped = found.ids is None and len(counted) > MOST_COUNTED
    if not is_capped:
        # Finding them a second time might cost as much again.
        inside = sorted((pk for pk in counted if low < pk < high), reverse=bool(before))
        window = Item.objects.filter(pk__in=inside[: PAGE_SIZE + 1])
    else:
        between = ids.filter(pk__gt=low, pk__lt=high).order_by("-pk" if before else "pk")
        window = Item.objects.filter(pk__in=between[: PAGE_SIZE + 1])
    rows = window.select_related("topic", "source", "assignee", "current_revision").only(*_SHOWN)
    items = list(rows.order_by("pk"))
    has_more = len(items) > PAGE_SIZE
    return Page(
        items=items[-PAGE_SIZE:] if before else items[:PAGE_SIZE],
        count=MOST_COUNTED if is_capped else len(counted),
        is_capped=is_capped,
        has_previous=has_more if before else bool(after),
        has_next=before != END if before else has_more,
    )
