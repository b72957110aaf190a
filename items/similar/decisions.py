"""Let staff decide on a pair: keep both items, or reject one."""

from django.db import transaction
from django.utils import timezone

from items import access
from items.models import Item, Revision
from items.page.models import Act
from items.page.undoers import not_theirs
from items.review import decisions, lead_actions, next_editor
from items.similar.models import Pair
from items.similar.receivers import search_after_commit
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, User

DECIDED = "That pair was decided or reworded while you had it open, so nothing was changed."


@transaction.atomic
def keep_both(*, pair: Pair, by: User) -> None:
    """Record that both items of a pair are wanted.

    The choice holds for these two wordings. If either is reworded, they are compared anew.
    """
    access.WRITE.require(by, pair.study)
    _lock(pair)
    same = Pair.objects.filter(pk=pair.pk)
    if same.exclude(kept_by=None).exists():
        return
    if not same.undecided().exists():
        raise Refused(DECIDED)
    same.update(kept_by=by)
    for own, other in (pair.sides, pair.sides[::-1]):
        said = f"Kept beside its near-duplicate {other.item}"
        own.item.acts.create(kind=Act.Kind.KEEP, summary=said, keys={"pair": pair.pk}, by=by)
    audit.record("duplicates.kept", pair, study=pair.study, by=by)
    search_after_commit(pair.later.item)


def bar_to_undoing(pair: Pair, user: User, roles: frozenset[Role]) -> str:
    """Return why this person cannot undo the keeping of a pair, or "" if they can."""
    if reason := not_theirs(maker=pair.kept_by, rule=access.WRITE, user=user, roles=roles):
        return reason
    for side in pair.sides:
        if side.item.current_revision_id != side.pk:
            return f"This can no longer be undone: {side.item} has since been reworded."
    return ""


@transaction.atomic
def undo_keeping(*, pair: Pair, by: User) -> None:
    """Put a kept pair back among those to decide. Doing so again changes nothing."""
    access.WRITE.require(by, pair.study)
    items = _lock(pair)
    kept = Pair.objects.filter(pk=pair.pk).exclude(kept_by=None)
    if (fresh := kept.first()) is None:
        return
    if reason := bar_to_undoing(fresh, by, roles_of(by, pair.study)):
        raise Refused(reason)
    kept.update(kept_by=None)
    acts = Act.objects.filter(item__in=items, kind=Act.Kind.KEEP, keys__pair=pair.pk)
    acts.filter(undone_at=None).update(undone_by=by, undone_at=timezone.now())
    audit.record("duplicates.keeping_undone", pair, study=pair.study, by=by)


@transaction.atomic
def reject_one(*, pair: Pair, revision: Revision, by: User) -> Item:
    """Reject one item of a pair as a near-duplicate.

    It is refused once the other item is rejected, so that two people never reject one each.
    """
    access.WRITE.require(by, pair.study)
    items = _lock(pair)
    item = items.pop(revision.item_id)
    (other,) = items.values()
    if item.status == Item.Status.REJECTED:
        return item
    if not Pair.objects.filter(pk=pair.pk).undecided().exists():
        raise Refused(DECIDED)
    reason = f"A near-duplicate of {other}."
    if access.OVERSEE.admits(roles_of(by, pair.study)):
        lead_actions.retire(item=item, reason=reason, by=by)
    else:
        decisions.reject(revision=revision, by=by, notes=decisions.Notes(reason))
    item.refresh_from_db()
    return item


def may_reject(item: Item, user: User, roles: frozenset[Role]) -> bool:
    return access.OVERSEE.admits(roles) or not next_editor.obstacle(
        item=item, editor=user, roles=roles
    )


def _lock(pair: Pair) -> dict[int, Item]:
    both = Item.objects.filter(pk__in=[side.item_id for side in pair.sides]).order_by("pk")
    return {item.pk: item for item in both.select_for_update()}
