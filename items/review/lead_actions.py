"""Let a lead settle, assign, retire, recall and reopen items.

None of it can approve an item on one person's word. Each action but settling returns the step by
which it can be undone, or None if it changed nothing.
"""

from collections.abc import Sequence
from operator import attrgetter

from django.db import transaction

from items import access
from items.models import Item, Revision
from items.page.models import Batch
from items.review import next_editor, steps
from items.review.decisions import (
    Decision,
    Notes,
    Stale,
    Status,
    pass_second_round,
    record,
    record_each,
)
from items.review.fitness import why_unfit
from items.review.models import Step
from studies import audit
from studies.access import roles_of, rule
from studies.errors import Refused
from studies.models import Role, Study, User

RECALL = rule("send an approved item back", Role.LEAD, Role.RESEARCHER)


@transaction.atomic
def settle(*, revision: Revision, decision: Decision, comment: str, by: User) -> Item:
    """End a dispute. Approving stands in for the second editor; sending back starts afresh."""
    item = _lock(revision.item, by)
    if item.status != Status.DISPUTED:
        if revision.reviews.filter(editor=by, decision=decision, comment=comment).exists():
            return item
        raise Stale(f"{item} is no longer in dispute.")
    if item.current_revision_id != revision.pk:
        raise Stale(f"{item} was reworded while you were reading it.")
    if not comment:
        raise Refused("Tell the editors why.")
    bar = bar_to_approving(item, by, roles_of(by, item.study))
    if decision == Decision.APPROVE and bar:
        raise Refused(bar)
    record(item, decision, by=by, notes=Notes(comment))
    if decision == Decision.APPROVE:
        pass_second_round(item, by)
    else:
        next_editor.clear_approvals(item)
        next_editor.move(item, Status.REJECTED if decision == Decision.REJECT else Status.RETURNED)
    return item


def bar_to_approving(item: Item, lead: User, roles: frozenset[Role]) -> str:
    """Return why the lead cannot settle a dispute by approving the item, or "" if they can."""
    if item.first_editor is None:
        return "No editor has approved this wording, so you cannot approve it."
    if item.first_editor == lead:
        return "You gave this wording its first approval, so the second must be someone else’s."
    if item.rules.needs_expert and not (item.has_expert or Role.EXPERT in roles):
        return "No subject expert has approved this wording, so you cannot approve it."
    return why_unfit(item)


def can_take(item: Item, editor: User) -> bool:
    """Tell whether an item, as it stands, can be assigned to this editor."""
    return not next_editor.obstacle(item=item, editor=editor, roles=roles_of(editor, item.study))


@transaction.atomic
def assign(*, item: Item, to: User | None, by: User) -> Step | None:
    """Put an item in one editor's queue, if they can take it, or in everyone's."""
    return next(iter(assign_locked([_lock(item, by)], to=to, by=by)), None)


def assign_locked(items: Sequence[Item], *, to: User | None, by: User) -> list[Step]:
    """Assign those of the items from `locked` that can be, and return a step for each."""
    items = [i for i in items if i.status in Item.IN_REVIEW and i.assignee_id != (to and to.pk)]
    if items and to:
        roles = roles_of(to, items[0].study)
        items = [i for i in items if not next_editor.obstacle(item=i, editor=to, roles=roles)]
    if not items:
        return []
    taken = steps.begin_each(items, Step.Action.ASSIGN, by=by, assignee=to)
    for item in items:
        item.assignee = to
    next_editor.save_moves(items)
    subjects = ((item, {"to": str(to or "anyone")}) for item in items)
    audit.record_each("item.assigned", subjects, study=items[0].study, by=by)
    return taken


@transaction.atomic
def release(*, study: Study, editor_id: int, by: User) -> Batch | None:
    """Put all that waits for one editor in everyone's queue, as one bulk action."""
    theirs = locked(study, by, assignee=editor_id)
    if not (taken := assign_locked(theirs, to=None, by=by)):
        return None
    batch = study.batches.create(action=Batch.Action.ASSIGN, by=by)
    batch.steps.add(*taken)
    return batch


@transaction.atomic
def retire(*, item: Item, reason: str, by: User) -> Step | None:
    """Reject an item at any stage. Its answers are kept, and no longer counted."""
    return next(iter(retire_locked([_lock(item, by)], reason=reason, by=by)), None)


def retire_locked(items: Sequence[Item], *, reason: str, by: User) -> list[Step]:
    """Reject the items from `locked`, and return a step for each that was not rejected before."""
    if not (items := [item for item in items if item.status != Status.REJECTED]):
        return []
    Notes(reason).require_reason()
    for item in items:
        item.status = Status.DISPUTED  # so that it is logged as the lead's word, not as a round
    taken = record_each(items, Decision.REJECT, by=by, notes=Notes(reason))
    for item in items:
        next_editor.clear_approvals(item)
        item.status, item.assignee = Status.REJECTED, None
    next_editor.save_moves(items)
    return taken


@transaction.atomic
def recall(*, revision: Revision, evidence: str, by: User) -> Step | None:
    """Take an approved item out of the survey for two new rounds.

    Return None if that was done before.
    """
    item = Item.objects.select_for_update().get(pk=revision.item_id)
    RECALL.require(by, item.study)
    if revision.reviews.filter(decision=Decision.SEND_BACK, comment=evidence).exists():
        return None
    if item.current_revision_id != revision.pk:
        raise Stale(f"{item} has been reworded, and this evidence is of its earlier wording.")
    if item.status != Status.APPROVED:
        raise Refused(f"{item} is not approved at present, so it cannot be sent back.")
    item.status = Status.DISPUTED  # so that it is not logged as a round
    step = record(item, Decision.SEND_BACK, by=by, notes=Notes(evidence))
    next_editor.clear_approvals(item)
    next_editor.move(item, Status.RETURNED)
    return step


@transaction.atomic
def reopen(*, item: Item, by: User) -> Step | None:
    """Put a rejected item back in the first round."""
    return next(iter(reopen_locked([_lock(item, by)], by=by)), None)


def reopen_locked(items: Sequence[Item], *, by: User) -> list[Step]:
    """Reopen those of the items from `locked` that are rejected, and return a step for each."""
    if not (items := [item for item in items if item.status == Status.REJECTED]):
        return []
    taken = steps.begin_each(items, Step.Action.REOPEN, by=by)
    for item in items:
        item.status, item.assignee = Status.DRAFT, None
    next_editor.save_moves(items)
    audit.record_each("item.reopened", ((i, {}) for i in items), study=items[0].study, by=by)
    return taken


def locked(study: Study, by: User, **which: object) -> list[Item]:
    """Lock some of a study's items for an action of its lead's, and refuse anyone else."""
    access.OVERSEE.require(by, study)
    found = study.items.select_for_update().filter(**which).order_by(*Item.LOCKING_ORDER)
    return sorted(found.prefetch_related("current_revision"), key=attrgetter("pk"))


def _lock(item: Item, by: User) -> Item:
    return locked(item.study, by, pk=item.pk)[0]
