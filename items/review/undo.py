"""Undo a step on an item, until someone has answered or built on it.

Undoing puts the item back as it was, and only its latest step can be undone. So an item never
reaches a state that the rules of review did not give it. Nothing is deleted.
"""

from django.db import transaction
from django.utils import timezone

from items import access, signals
from items.models import Item
from items.review import next_editor, steps
from items.review.models import Review, Skip, Step
from items.translations.models import Translation
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, Study, User


@transaction.atomic
def undo(*, step: Step, by: User) -> Item:
    """Put an item back as it was before this step. Undoing a step again changes nothing."""
    access.READ.require(by, step.item.study)
    item = _lock(step)
    step = item.steps.get(pk=step.pk)
    if step.is_undone:
        return item
    if reason := obstacle(step=step, user=by, roles=roles_of(by, item.study)):
        raise Refused(reason)
    _put_back(item, step, by)
    for effect in step.effects.order_by("item"):
        _put_back(effect.item, effect, by)
    return item


def obstacle(*, step: Step, user: User, roles: frozenset[Role]) -> str:
    """Return why this person cannot undo the step, or "" if they can."""
    if step.is_undone:
        return f"{step.undone_by} has already undone this."
    if step.cause_id:
        return f"This followed from a change to {step.item.twin}. Undo that change instead."
    if not access.OVERSEE.admits(roles):
        if step.by_id != user.pk:
            who = f"{step.by} or a lead" if step.by else "a lead"
            return f"Only {who} can undo this."
        if not _still_entitled(step, roles):
            return "You no longer have the role in which you did this, so only a lead can undo it."
    if reason := built_on(step):
        return f"This can no longer be undone: {reason}"
    return ""


def built_on(step: Step) -> str:
    """Return how someone has answered or built on a step, or "" if nobody has."""
    item = step.item
    if newer := steps.after(step).last():
        return f"{item} has since been {newer.summary} by {newer.by or 'an import'}."
    if step.action in (Step.Action.SKIP, Step.Action.ASSIGN):
        return ""
    if item.twin and item.twin.current_revision_id != step.before[steps.TWIN_WORDING]:
        return f"{item.twin}, the twin of {item}, has since been reworded."
    if step.rewords or step.action == Step.Action.REOPEN or step.effects.exists():
        later = steps.standing().filter(item__twin=item, pk__gt=step.pk)
        decided = later.exclude(cause=step).exclude(action=Step.Action.SKIP).values("item")
        written = item.rewordings.filter(current_revision__created_at__gt=step.created_at)
        if check := (item.rewordings.filter(pk__in=decided) | written).first():
            return f"{check}, a consistency check of {item}, has since been written or reviewed."
    if step.rewords or step.action == Step.Action.APPROVE:
        translations = Translation.objects.filter(revision=step.revision_id)
        if translations.filter(created_at__gt=step.created_at).exists():
            return f"{item} has since been translated."
    if put_in_field(step) and steps.uses(item) != step.uses:
        return (
            f"respondents have answered {item}, or have it on their phones. A lead can still"
            " reject it, which keeps their answers."
        )
    return ""


def put_in_field(step: Step) -> bool:
    """Tell whether a step is an approval of an item that respondents can now be given."""
    return step.action == Step.Action.APPROVE and step.item.status == Item.Status.APPROVED


def _still_entitled(step: Step, roles: frozenset[Role]) -> bool:
    """Tell whether someone who is no lead still has a role that allows the step that they took."""
    if step.action == Step.Action.REVISE:
        return access.WRITE.admits(roles)
    if step.review and step.review.round == Review.Round.SETTLEMENT:
        is_recall = (
            step.action == Step.Action.SEND_BACK and step.before["status"] == Item.Status.APPROVED
        )
        return is_recall and Role.RESEARCHER in roles
    if step.action == Step.Action.ASSIGN:
        return False
    return access.REVIEW.admits(roles)


def _lock(step: Step) -> Item:
    """Lock all that could build on a step, in the order in which everything else locks it."""
    # This waits for translations. A full lock would also stop the audit entry of a decision that
    # holds the item, and each would then wait for the other.
    Study.objects.select_for_update(no_key=True).get(pk=step.item.study_id)
    signals.undoing.send(Item, item=step.item, step=step)
    locked = Item.objects.select_for_update()
    if step.item.twin_id:
        locked.get(pk=step.item.twin_id)
    item = locked.get(pk=step.item_id)
    list(locked.filter(twin=item).order_by("pk"))
    return item


def _put_back(item: Item, step: Step, by: User) -> None:
    Step.objects.filter(pk=step.pk).update(undone_by=by, undone_at=timezone.now())
    Review.objects.filter(pk=step.review_id or 0).update(is_undone=True)
    detail = {"undid": step.summary, "done_by": str(step.by or ""), "step": step.pk}
    audit.record("item.undone", item, study=item.study, by=by, **detail)
    if step.action == Step.Action.SKIP:
        Skip.objects.filter(item=item, editor=step.by).delete()
        return
    for name in steps.STATE:
        setattr(item, name, step.before[name])
    next_editor.move(item, item.status, to=item.assignee)
    if step.rewords:
        signals.worded.send(Item, items=[item])
