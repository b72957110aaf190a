"""Undo a bulk action, and say which of its items could not be put back."""

from collections.abc import Callable
from dataclasses import dataclass

from items import access
from items.bank import moves
from items.bank.bulk_actions import in_turns
from items.page.models import Act, Batch
from items.page.undoers import not_theirs
from items.review import undo as step_undo
from items.review.models import Step
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, User


@dataclass(frozen=True)
class Undone:
    """Count the items of a bulk action that are back as they were, and those that are not."""

    restored: int
    kept: int


def bar_to_undoing(batch: Batch, user: User, roles: frozenset[Role]) -> str:
    """Return who can undo the bulk action, or "" if this person can."""
    rule = access.CURATE if batch.action == Batch.Action.MOVE else access.OVERSEE
    return not_theirs(maker=batch.by, rule=rule, user=user, roles=roles)


def obstacle(part: Step | Act, user: User, roles: frozenset[Role]) -> str:
    """Return why this person cannot undo what a bulk action did to one item, or "" if they can."""
    if isinstance(part, Step):
        return step_undo.obstacle(step=part, user=user, roles=roles)
    return moves.obstacle(act=part, user=user, roles=roles)


def undo(*, batch: Batch, by: User) -> Undone:
    """Put back each item on which nobody has built since. Cut short, it can be sent again."""
    access.READ.require(by, batch.study)
    if reason := bar_to_undoing(batch, by, roles_of(by, batch.study)):
        raise Refused(reason)
    # The last first, since a twin's step may be built on by its check's in the same batch.
    standing = batch.parts.filter(undone_at=None).select_related("item").order_by("-pk")
    undo_each: Callable[..., list[str]] = (
        moves.undo_each if batch.action == Batch.Action.MOVE else step_undo.undo_each
    )
    kept = sum(len(undo_each(turn, by=by)) for turn in in_turns(list(standing)))
    return Undone(batch.parts.count() - kept, kept)
