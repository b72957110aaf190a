"""Move items from one topic to another, and undo that."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from django.db import transaction
from django.utils import timezone

from items import access, quotas
from items.bulk_insert import fill_column
from items.models import Item
from items.page.models import Act, Batch
from items.page.undoers import not_theirs
from items.topics.models import Topic
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, User


def refile(
    targets: Mapping[int, Topic | None], *, by: User | None, batch: Batch | None = None
) -> None:
    """Give items, by id, their new topics, and note each move in the item's history."""
    Act.objects.bulk_create(_act(item, targets[item.pk], by, batch) for item in _file(targets))


def obstacle(*, act: Act, user: User, roles: frozenset[Role]) -> str:
    """Return why this person cannot undo a move, or "" if they can."""
    if reason := not_theirs(maker=act.by, rule=access.CURATE, user=user, roles=roles):
        return reason
    item, was = act.item, act.keys["from"]
    later = item.acts.filter(kind=Act.Kind.MOVE, pk__gt=act.pk, undone_at=None)
    if item.topic_id != act.keys["to"] or later.exists():
        return f"This can no longer be undone: {item} has since gone to another topic."
    if was and not Topic.objects.filter(pk=was).exists():
        return "This can no longer be undone: its earlier topic has been merged or removed."
    return ""


def undo(*, act: Act, by: User) -> None:
    """Give an item its earlier topic back. Undoing a move again changes nothing."""
    for reason in undo_each([act], by=by):
        raise Refused(reason)


@transaction.atomic
def undo_each(wanted: Sequence[Act], *, by: User) -> list[str]:
    """Undo moves of different items of one study, and return why any others must stand."""
    study = wanted[0].item.study
    access.READ.require(by, study)
    items = Item.objects.select_for_update().filter(pk__in=[act.item_id for act in wanted])
    list(items.order_by(*Item.LOCKING_ORDER).values_list("pk"))
    found = Act.objects.filter(pk__in=[act.pk for act in wanted], undone_at=None).order_by("-pk")
    acts, roles = list(found.select_related("item", "by")), roles_of(by, study)
    touched = {key for act in acts for key in (act.keys["from"], act.item.topic_id)}
    topics = Topic.objects.select_for_update().filter(pk__in=touched).order_by("pk").in_bulk()
    reasons = {act: obstacle(act=act, user=by, roles=roles) for act in acts}
    undone = [act for act in acts if not reasons[act]]
    if undone:
        _file({act.item_id: topics.get(act.keys["from"]) for act in undone})
        marked = Act.objects.filter(pk__in=[act.pk for act in undone])
        marked.update(undone_by=by, undone_at=timezone.now())
        subjects = ((act.item, {"undid": act.summary}) for act in undone)
        audit.record_each("item.undone", subjects, study=study, by=by)
    return list(filter(None, reasons.values()))


def _file(targets: Mapping[int, Topic | None]) -> Sequence[Item]:
    """Store the new topics, keep every quota right, and return the items as they were."""
    found = Item.objects.select_for_update().filter(pk__in=targets).order_by(*Item.LOCKING_ORDER)
    items = sorted(found.prefetch_related("topic"), key=attrgetter("pk"))
    keys = {pk: topic.pk if topic else None for pk, topic in targets.items()}
    touched = set(keys.values()) | {item.topic_id for item in items}
    locked = Topic.objects.select_for_update().filter(pk__in=touched - {None}).order_by("pk")
    topics: dict[int | None, Topic] = {topic.pk: topic for topic in locked}
    fill_column(Item, "topic_id", keys)
    held = {item.pk: quotas.holds(topics.get(keys[item.pk]), item) for item in items}
    fill_column(Item, "is_held", held)
    quotas.refresh_locked(topics.values())
    return items


def _act(item: Item, to: Topic | None, by: User | None, batch: Batch | None) -> Act:
    start = f" from “{item.topic}”" if item.topic else ""
    return Act(
        item=item,
        kind=Act.Kind.MOVE,
        summary=f"Moved{start} to the topic “{to}”",
        keys={"from": item.topic_id, "to": to and to.pk},
        by=by,
        batch=batch,
    )
