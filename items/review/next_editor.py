"""Work out whom an item waits for, and move it to their queue."""

from collections.abc import Sequence
from functools import cache

from items import access, quotas, signals
from items.models import Item
from items.review import steps
from items.review.models import Claim, Skip
from items.topics.models import Topic
from studies.access import roles_of
from studies.models import Role, User


def obstacle(*, item: Item, editor: User, roles: frozenset[Role]) -> str:
    """Return why this editor cannot decide on the item's present wording, or "" if they can."""
    if not access.REVIEW.admits(roles):
        return "Only editors and subject experts review items."
    if item.status == Item.Status.DISPUTED:
        return "This item is with the lead, who will settle it."
    if item.status not in Item.IN_REVIEW:
        return f"This item is {item.status}. A new wording would start a new review."
    if item.first_editor_id == editor.pk:
        return "You approved this wording. The second round needs a different editor."
    if awaits_expert(item) and Role.EXPERT not in roles:
        return "This item needs a subject expert in one round, so its second round is theirs."
    return ""


def awaits_expert(item: Item) -> bool:
    """Tell whether only a subject expert can give the item its second approval."""
    return item.status in Item.SECOND_ROUND and item.rules.needs_expert and not item.has_expert


def lacks_expert(item: Item) -> bool:
    """Tell whether the item waits for a subject expert, and the study has none."""
    return awaits_expert(item) and not item.study.memberships.filter(role=Role.EXPERT).exists()


def move(item: Item, status: str, *, to: User | None = None) -> None:
    """Save a locked item with a new status, in the queue of `to` if they can take it."""
    item.status, item.assignee = status, to
    save_moves([item])


def save_moves(items: Sequence[Item]) -> None:
    """Save locked items of one study, whose status and wished-for assignee have been set."""
    if not items:
        return
    roles = cache(lambda editor: roles_of(editor, items[0].study))
    locked = Topic.objects.select_for_update().filter(pk__in={item.topic_id for item in items})
    topics: dict[int | None, Topic] = {topic.pk: topic for topic in locked.order_by("pk")}
    for item in items:
        if (to := item.assignee) and obstacle(item=item, editor=to, roles=roles(to)):
            item.assignee = None
        item.lane = _lane(item)
        item.is_held = quotas.holds(topics.get(item.topic_id), item)
        item.save(update_fields=[*steps.STATE, "lane", "is_held"])
    quotas.refresh_locked(topics.values())
    signals.moved.send(Item, items=items)
    Claim.objects.filter(item__in=items).delete()
    Skip.objects.filter(item__in=items).delete()


def unassign(item: Item) -> None:
    """Put a locked item in the queue of everyone who can take it. Its status stays as it is."""
    item.assignee = None
    item.lane = _lane(item)
    item.save(update_fields=["assignee", "lane"])


def clear_approvals(item: Item) -> None:
    item.first_editor = item.second_editor = None
    item.has_expert = False


def _lane(item: Item) -> Item.Lane:
    if item.status not in Item.IN_REVIEW:
        return Item.Lane.NOBODY
    if item.assignee:
        return Item.Lane.ASSIGNEE
    if item.status in Item.FIRST_ROUND:
        return Item.Lane.ANY_EDITOR
    return Item.Lane.EXPERT if awaits_expert(item) else Item.Lane.SECOND_EDITOR
