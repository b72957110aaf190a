"""Note each step that someone takes on an item, with the state that undoing it would restore."""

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


def begin(
    item: Item,
    action: Step.Action,
    *,
    by: User | None,
    review: Review | None = None,
    cause: Step | None = None,
    assignee: User | None = None,
) -> Step:
    """Note a step on a locked item. Call this before `next_editor.move` saves the item."""
    before = Item.objects.values(*STATE, TWIN_WORDING).get(pk=item.pk)
    # Only a wording that was approved before can have been in the field already.
    returns = (
        action == Step.Action.APPROVE and before["approved_revision_id"] == item.current_revision_id
    )
    return item.steps.create(
        revision=item.revision,
        action=action,
        by=by,
        review=review,
        cause=cause,
        assignee=assignee,
        rewords=before["current_revision_id"] != item.current_revision_id,
        before=before,
        uses=uses(item) if returns else 0,
    )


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
