"""Gather the remarks that stand on an item, by revision, for the review screen."""

from dataclasses import dataclass
from operator import attrgetter

from items.models import Item, Revision
from items.review.changes import Piece, changes
from items.review.models import Comment, Review


@dataclass(frozen=True)
class Chapter:
    revision: Revision
    changes: dict[str, list[Piece]]  # from the revision before
    remarks: list[Review | Comment]


def history(item: Item) -> list[Chapter]:
    """Return a chapter for each of the item's revisions, oldest first.

    What was undone is left out, so the last chapter is the present wording's.
    """
    undone = item.steps.filter(rewords=True).exclude(undone_at=None).values("revision")
    found = item.revisions.exclude(pk__in=undone).select_related("author").order_by("number")
    revisions = list(found.prefetch_related("reviews__editor", "comments__author"))
    return [
        Chapter(revision, changes(before.wording, revision.wording), _remarks(revision))
        for before, revision in zip([revisions[0], *revisions], revisions, strict=False)
    ]


def _remarks(revision: Revision) -> list[Review | Comment]:
    remarks: list[Review | Comment] = [*revision.reviews.all(), *revision.comments.all()]
    return sorted(remarks, key=attrgetter("created_at"))
