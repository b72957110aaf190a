"""Let editors approve, reject, send back, revise and comment on items.

An item is approved once two different people have approved one wording.
"""

from dataclasses import asdict, dataclass
from typing import TypeAlias

from django.db import transaction

from items import access, signals
from items.models import Item, Revision
from items.new_items import revision_of
from items.review import next_editor
from items.review.models import Review
from items.wording import Wording, options_fault
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, User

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
    if wording.options and (fault := options_fault(wording.options)):
        raise Refused(f"{fault} Revise the item, or reject it.")
    if item.revision.wording != wording:
        return _approve_edit(item, revision, wording, by, notes)
    if by.pk in (item.first_editor_id, item.second_editor_id):
        return item
    _require_turn(item, by)
    if notes.faults:
        raise Refused(f"You marked “{notes.faults[0]}” as failing. Revise the item, or untick it.")
    sender = _sender(item)
    record(item, Decision.APPROVE, by=by, notes=notes)
    if item.status in Item.SECOND_ROUND:
        pass_second_round(item, by)
    else:
        _pass_first_round(item, by)
        # Standing by a wording that a colleague sent back is a disagreement.
        next_editor.move(item, Status.DISPUTED if sender and sender != by else Status.REVIEWED)
    return item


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
    """Replace `revision` with a wording that nobody has approved yet."""
    item = _lock(revision)
    access.WRITE.require(by, item.study)
    if item.revision.wording != wording:
        _require_current(item, revision)
        _reword(item, wording, by)
        next_editor.move(item, Status.DRAFT)
    return item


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


def record(item: Item, decision: Decision, *, by: User, notes: Notes, edited: bool = False) -> None:
    """Log a decision on the current revision, before the item's status moves."""
    item.revision.reviews.create(
        editor=by,
        as_expert=_is_expert(by, item),
        decision=decision,
        round=ROUNDS.get(item.status, Round.FIRST),
        edited=edited,
        **asdict(notes),
    )
    action = AUDIT_ACTIONS[decision]
    audit.record(action, item, study=item.study, by=by, revision=item.revision.number)


def pass_second_round(item: Item, by: User) -> None:
    """Approve an item on its second editor's word."""
    item.second_editor, item.approved_revision = by, item.revision
    item.has_expert |= _is_expert(by, item)
    next_editor.move(item, Status.APPROVED)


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
    record(item, Decision.APPROVE, by=by, notes=notes, edited=True)
    _pass_first_round(item, by)
    next_editor.move(item, Status.CONFIRMING if colleague else Status.REVIEWED, to=colleague)
    return item


def _reword(item: Item, wording: Wording, by: User | None) -> None:
    revision = revision_of(item, wording, number=item.revision.number + 1, by=by)
    revision.save()
    item.current_revision = revision
    next_editor.clear_approvals(item)
    signals.worded.send(Item, items=[item])
    audit.record("item.revised", item, study=item.study, by=by, revision=revision.number)
    # A pair was approved as two ways to say one thing, which may no longer hold.
    for pair in item.rewordings.select_for_update().exclude(status=Status.REJECTED):
        next_editor.clear_approvals(pair)
        next_editor.move(pair, Status.DRAFT)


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
    """Return the editor who sent the item back, while it waits for an answer to them."""
    if item.status != Status.RETURNED:
        return None
    sent = item.revision.reviews.filter(decision=Decision.SEND_BACK).latest("pk")
    return None if sent.round == Round.SETTLEMENT else sent.editor


def _is_expert(user: User, item: Item) -> bool:
    return Role.EXPERT in roles_of(user, item.study)
