"""Let a lead settle, assign, retire, recall and reopen items.

None of it can approve an item on one person's word. Each action but settling returns the step by
which it can be undone, or None if it changed nothing.
"""

from django.db import transaction

from items import access
from items.models import Item, Revision
from items.page.models import Batch
from items.review import next_editor, steps
from items.review.decisions import Decision, Notes, Stale, Status, pass_second_round, record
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
    item = _lock(item, by)
    if item.status not in Item.IN_REVIEW or item.assignee == to or (to and not can_take(item, to)):
        return None
    step = steps.begin(item, Step.Action.ASSIGN, by=by, assignee=to)
    next_editor.move(item, item.status, to=to)
    audit.record("item.assigned", item, study=item.study, by=by, to=str(to or "anyone"))
    return step


def release(*, study: Study, editor_id: int, by: User) -> Batch | None:
    """Put all that waits for one editor in everyone's queue, as one bulk action."""
    taken = [assign(item=item, to=None, by=by) for item in study.items.filter(assignee=editor_id)]
    if not any(taken):
        return None
    batch = study.batches.create(action=Batch.Action.ASSIGN, by=by)
    batch.steps.add(*filter(None, taken))
    return batch


@transaction.atomic
def retire(*, item: Item, reason: str, by: User) -> Step | None:
    """Reject an item at any stage. Its answers are kept, and no longer counted."""
    item = _lock(item, by)
    if item.status == Status.REJECTED:
        return None
    Notes(reason).require_reason()
    item.status = Status.DISPUTED  # so that it is logged as the lead's word, not as a round
    step = record(item, Decision.REJECT, by=by, notes=Notes(reason))
    next_editor.clear_approvals(item)
    next_editor.move(item, Status.REJECTED)
    return step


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
    item = _lock(item, by)
    if item.status != Status.REJECTED:
        return None
    step = steps.begin(item, Step.Action.REOPEN, by=by)
    next_editor.move(item, Status.DRAFT)
    audit.record("item.reopened", item, study=item.study, by=by)
    return step


def _lock(item: Item, by: User) -> Item:
    access.OVERSEE.require(by, item.study)
    return Item.objects.select_for_update().get(pk=item.pk)
