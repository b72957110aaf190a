"""Note each step that someone takes on an item, with the state that undoing it would restore."""

from collections.abc import Sequence
from itertools import starmap, zip_longest
from typing import Any, cast

from django.db.models import QuerySet

from items import signals
from items.models import Item
from items.review.models import Review, Step
from studies.models import User

# An item's lane and hold follow from these, so they are worked out afresh when it is put back.
STATE = (
    "status",
    "current_revision_id",
    "approved_revision_id",
    "first_editor_id",
    "second_editor_id",
    "has_expert",
    "assignee_id",
)
TWIN_WORDING = "twin__current_revision"


def begin(item: Item, action: Step.Action, *, by: User | None, cause: Step | None = None) -> Step:
    """Note a step on a locked item. Call this before `next_editor.move` saves the item."""
    return begin_each([item], action, by=by, cause=cause)[0]


def begin_each(
    items: Sequence[Item],
    action: Step.Action,
    *,
    by: User | None,
    reviews: Sequence[Review] = (),
    cause: Step | None = None,
    assignee: User | None = None,
) -> list[Step]:
    """Note the same step on several locked items. `reviews` has one for each item, or none."""
    stored = Item.objects.filter(pk__in=[item.pk for item in items])
    states = {row.pop("pk"): row for row in stored.values("pk", *STATE, TWIN_WORDING)}

    def step(item: Item, review: Review | None) -> Step:
        before, wording = states[item.pk], item.current_revision_id
        # Only a wording that was approved before can have been in the field already.
        returns = action == Step.Action.APPROVE and before["approved_revision_id"] == wording
        return Step(
            item=item,
            revision=item.revision,
            action=action,
            by=by,
            review=review,
            cause=cause,
            assignee=assignee,
            rewords=before["current_revision_id"] != wording,
            before=before,
            uses=uses(item) if returns else 0,
        )

    return Step.objects.bulk_create(starmap(step, zip_longest(items, reviews)))


def uses(item: Item) -> int:
    """Return a number that changes whenever another respondent gets the item's present wording."""
    return sum(cast(int, count) for _, count in signals.counting_uses.send(Item, item=item))


def standing() -> QuerySet[Step]:
    """Return the steps that have not been undone."""
    return Step.objects.filter(undone_at=None)


def undone_wordings() -> QuerySet[Step, Any]:
    """Return a subquery for the revisions whose making was undone."""
    return Step.objects.filter(rewords=True, undone_at__isnull=False).values("revision")


def after(step: Step) -> QuerySet[Step]:
    """Return the later steps that have moved a step's item and still stand. A skip moves none."""
    later = standing().filter(item=step.item_id, pk__gt=step.pk)
    return later.exclude(action=Step.Action.SKIP).order_by("pk")


def latest(item: Item, by: User) -> Step | None:
    """Return the last step that this person took on the item and that still stands."""
    return standing().filter(item=item, by=by, cause=None).order_by("pk").last()
