"""Find a change of an item's key that its reviewers have yet to approve."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from items.models import Item, Revision
from items.option_marks import mark_of


@dataclass(frozen=True)
class KeyChange:
    noun: str  # the key, or what stands for it in this kind
    was: str
    now: str
    revision: Revision


def key_changes(item: Item, revisions: Sequence[Revision]) -> list[KeyChange]:
    """Return each change of the marked option's words since the item was last approved.

    `revisions` are the item's, oldest first. An option that only moved is no change.
    """
    mark = mark_of(item.rules)
    if mark is None or not mark.is_single:
        return []
    found: list[KeyChange] = []
    for before, revision in pairwise(revisions):
        was, now = ("".join(mark.labels(each.wording)) for each in (before, revision))
        if revision.pk == item.approved_revision_id:
            found.clear()
        elif was != now:
            found.append(KeyChange(mark.noun, was, now, revision))
    return found
