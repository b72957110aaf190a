"""Let editors approve, reject, send back, revise and comment on items.

An item is approved once two different people have approved one wording.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import TypeAlias

from django.db import transaction
from django.db.models import Max

from items import access, signals
from items.models import Item, Revision
from items.new_items import revision_of
from items.review import next_editor, steps
from items.review.fitness import why_unfit
from items.review.models import Review, Step
from items.wording import Wording
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, Study, User

Status: TypeAlias = Item.Status
Decision: TypeAlias = Review.Decision
Round: TypeAlias = Review.Round

ROUNDS: dict[str, Round] = {
    Status.REVIEWED: Round.SECOND,
    Status.CONFIRMING: Round.CONFIRMATION,
    Status.DISPUTED: Round.SETTLEMENT,
}
# The audit trail stores these names, so they never change.
AUDIT_ACTIONS = {
    Decision.APPROVE: "item.approved",
    Decision.REJECT: "item.rejected",
    Decision.SEND_BACK: "item.sent_back",
}


class Stale(Refused):
    """Refuse a decision on a wording that is no longer the item's."""


@dataclass(frozen=True)
class Notes:
    """Hold what an editor gives with a decision."""

    comment: str = ""
    faults: tuple[str, ...] = ()
    seconds: int | None = None

    def require_reason(self) -> None:
        if not (self.comment or self.faults):
            raise Refused("Say why: tick what fails on the checklist, or write a comment.")


NO_NOTES = Notes()


@transaction.atomic
def approve(
    *, revision: Revision, by: User, wording: Wording | None = None, notes: Notes = NO_NOTES
) -> Item:
    """Approve the wording on screen, or the editor's own `wording` in its place."""
    item = _lock(revision)
    access.REVIEW.require(by, item.study)
    wording = wording or revision.wording
    if fault := why_unfit(item, wording):
        raise Refused(fault)
    if item.revision.wording != wording:
        return _approve_edit(item, revision, wording, by, notes)
    _approve_as_worded([item], by, notes)
    return item


@transaction.atomic
def approve_each(*, study: Study, revisions: Sequence[Revision], by: User) -> None:
    """Approve several wordings of a study as they stand, or none if one is refused.

    No page offers this, since an editor reads each item before approving it.
    """
    access.REVIEW.require(by, study)
    seen = {revision.item_id: revision for revision in revisions}
    locked = study.items.select_for_update().filter(pk__in=seen).order_by(*Item.LOCKING_ORDER)
    items = sorted(locked.prefetch_related("current_revision"), key=attrgetter("pk"))
    for item in items:
        _require_current(item, seen[item.pk])
        if fault := why_unfit(item):
            raise Refused(fault)
    _approve_as_worded(items, by, NO_NOTES)


@transaction.atomic
def reject(*, revision: Revision, by: User, notes: Notes) -> Item:
    """Reject the item. Where a colleague approved this wording, the lead decides."""
    item = _lock(revision)
    if not _object(item, revision, Decision.REJECT, by, notes):
        return item
    next_editor.move(item, Status.DISPUTED if item.first_editor else Status.REJECTED)
    return item


@transaction.atomic
def send_back(*, revision: Revision, by: User, notes: Notes) -> Item:
    """Return the item to whoever approved or wrote it; to the lead, if that was no colleague."""
    item = _lock(revision)
    if not _object(item, revision, Decision.SEND_BACK, by, notes):
        return item
    colleague = item.first_editor or revision.author
    next_editor.clear_approvals(item)
    if colleague and colleague != by and access.REVIEW.admits(roles_of(colleague, item.study)):
        next_editor.move(item, Status.RETURNED, to=colleague)
    else:
        next_editor.move(item, Status.DISPUTED)
    return item


@transaction.atomic
def revise(*, revision: Revision, wording: Wording, by: User | None) -> Item:
    """Replace `revision` with a wording that nobody has approved yet.

    That would end a dispute, so only a lead may reword an item that is in one.
    """
    item = _lock(revision)
    access.WRITE.require(by, item.study)
    if item.revision.wording != wording:
        _require_current(item, revision)
        if reason := bar_to_rewording(item, roles_of(by, item.study) if by else frozenset()):
            raise Refused(reason)
        _reword(item, wording, by)
        step = steps.begin(item, Step.Action.REVISE, by=by)
        next_editor.move(item, Status.DRAFT)
        reopen_checks(item, step)
    return item


def bar_to_rewording(item: Item, roles: frozenset[Role]) -> str:
    """Return why someone with these roles cannot reword the item, or "" if they can."""
    if item.status == Status.DISPUTED and not access.OVERSEE.admits(roles):
        return (
            f"{item} is in dispute, so only the lead can reword it. Suggest your wording in a"
            " comment."
        )
    return ""


@transaction.atomic
def comment(*, revision: Revision, text: str, by: User) -> Item:
    item = _lock(revision)
    access.WRITE.require(by, item.study)
    if not text:
        raise Refused("Write the comment first.")
    latest = revision.comments.order_by("pk").last()
    if latest is None or (latest.author, latest.text) != (by, text):
        revision.comments.create(author=by, text=text)
    return item


def record(item: Item, decision: Decision, *, by: User, notes: Notes, edited: bool = False) -> Step:
    """Log a decision on the current revision, before the item's status moves."""
    return record_each([item], decision, by=by, notes=notes, edited=edited)[0]


def record_each(
    items: Sequence[Item], decision: Decision, *, by: User, notes: Notes, edited: bool = False
) -> list[Step]:
    """Log the same decision on one or more items of a study."""
    said = {"as_expert": _is_expert(by, items[0]), "edited": edited, **asdict(notes)}
    reviews = Review.objects.bulk_create(
        Review(
            revision=item.revision,
            editor=by,
            decision=decision,
            round=ROUNDS.get(item.status, Round.FIRST),
            **said,
        )
        for item in items
    )
    subjects = ((item, {"revision": item.revision.number}) for item in items)
    audit.record_each(AUDIT_ACTIONS[decision], subjects, study=items[0].study, by=by)
    return steps.begin_each(items, Step.Action(decision.value), by=by, reviews=reviews)


def pass_second_round(item: Item, by: User) -> None:
    """Approve an item on its second editor's word."""
    _give_second_approval(item, by)
    next_editor.move(item, Status.APPROVED)


def reopen_checks(twin: Item, cause: Step) -> None:
    """Void the approvals of an item's consistency checks, as part of the step that changed it.

    Each pair was approved as two ways to say one thing, which may no longer hold. A check that is
    in dispute stays with the lead.
    """
    for check in twin.rewordings.select_for_update().exclude(status=Status.REJECTED).order_by("pk"):
        steps.begin(check, Step.Action.FOLLOW, by=cause.by, cause=cause)
        next_editor.clear_approvals(check)
        next_editor.move(check, check.status if check.status == Status.DISPUTED else Status.DRAFT)


def _approve_as_worded(locked: Sequence[Item], by: User, notes: Notes) -> None:
    """Store an editor's approval of each item's present wording, unless it has theirs already."""
    items = [item for item in locked if by.pk not in (item.first_editor_id, item.second_editor_id)]
    if not items:
        return
    for item in items:
        _require_turn(item, by)
    if notes.faults:
        raise Refused(f"You marked “{notes.faults[0]}” as failing. Revise the item, or untick it.")
    senders = list(map(_sender, items))
    record_each(items, Decision.APPROVE, by=by, notes=notes)
    for item, sender in zip(items, senders, strict=True):
        if item.status in Item.SECOND_ROUND:
            _give_second_approval(item, by)
            item.status, item.assignee = Status.APPROVED, None
            continue
        _pass_first_round(item, by)
        if sender in (None, by):
            item.status, item.assignee = Status.REVIEWED, None
        elif item.status == Status.RETURNED:
            # Standing by a wording that a colleague sent back is a disagreement.
            item.status, item.assignee = Status.DISPUTED, None
        else:
            item.status, item.assignee = Status.CONFIRMING, sender
    next_editor.save_moves(items)


def _give_second_approval(item: Item, by: User) -> None:
    item.second_editor, item.approved_revision = by, item.revision
    item.has_expert |= _is_expert(by, item)


def _pass_first_round(item: Item, by: User) -> None:
    item.first_editor, item.has_expert = by, _is_expert(by, item)


def _object(item: Item, seen: Revision, decision: Decision, by: User, notes: Notes) -> bool:
    """Log a decision against the wording. Return False if this editor has just made it."""
    access.REVIEW.require(by, item.study)
    if _is_replay(item, decision, by):
        return False
    _require_current(item, seen)
    _require_turn(item, by)
    notes.require_reason()
    record(item, decision, by=by, notes=notes)
    return True


def _approve_edit(item: Item, seen: Revision, wording: Wording, by: User, notes: Notes) -> Item:
    """Store an edit as its editor's approval of the new wording, which voids every earlier one."""
    _require_current(item, seen)
    if item.status == Status.DISPUTED:
        _require_turn(item, by)
    in_second_round = item.status in Item.SECOND_ROUND and item.first_editor != by
    colleague = item.first_editor if in_second_round else _sender(item)
    _reword(item, wording, by)
    step = record(item, Decision.APPROVE, by=by, notes=notes, edited=True)
    _pass_first_round(item, by)
    next_editor.move(item, Status.CONFIRMING if colleague else Status.REVIEWED, to=colleague)
    reopen_checks(item, step)
    return item


def _reword(item: Item, wording: Wording, by: User | None) -> None:
    # An undone wording keeps its number, so the current one need not be the highest.
    highest = item.revisions.aggregate(highest=Max("number"))["highest"]
    revision = revision_of(item, wording, number=highest + 1, by=by)
    revision.save()
    item.current_revision = revision
    next_editor.clear_approvals(item)
    signals.worded.send(Item, items=[item])
    audit.record("item.revised", item, study=item.study, by=by, revision=revision.number)


def _lock(revision: Revision) -> Item:
    return Item.objects.select_for_update().get(pk=revision.item_id)


def _require_current(item: Item, revision: Revision) -> None:
    if item.current_revision_id != revision.pk:
        who = item.revision.author or "Someone"
        raise Stale(f"{who} reworded this item while you had it open. Read the new wording first.")


def _require_turn(item: Item, by: User) -> None:
    if reason := next_editor.obstacle(item=item, editor=by, roles=roles_of(by, item.study)):
        raise Refused(reason)


def _is_replay(item: Item, decision: Decision, by: User) -> bool:
    if item.status not in (Status.REJECTED, Status.DISPUTED, Status.RETURNED):
        return False
    latest = item.revision.reviews.order_by("pk").last()
    return latest is not None and (latest.editor_id, latest.decision) == (by.pk, decision)


def _sender(item: Item) -> User | None:
    """Return the editor who sent the item back, while it waits for an answer to them.

    Saving a new wording as a draft is no answer, or it would be a way round them.
    """
    if item.status not in Item.FIRST_ROUND:
        return None
    latest = Review.objects.filter(revision__item=item).order_by("pk").last()
    if latest and latest.decision == Decision.SEND_BACK and latest.round != Round.SETTLEMENT:
        return latest.editor
    return None


def _is_expert(user: User, item: Item) -> bool:
    return Role.EXPERT in roles_of(user, item.study)
