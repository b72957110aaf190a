"""Undo a step on an item, until someone has answered or built on it.

Undoing puts the item back as it was, and only its latest step can be undone. So an item never
reaches a state that the rules of review did not give it. Nothing is deleted.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Prefetch, Q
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
    for reason in undo_each([step], by=by):
        raise Refused(reason)
    return Item.objects.get(pk=step.item_id)


@transaction.atomic
def undo_each(wanted: Sequence[Step], *, by: User) -> list[str]:
    """Undo one step, or several of one bulk action, and return why any others must stand.

    The last goes first, since a twin's step may be built on by its check's.
    """
    study = wanted[0].item.study
    access.READ.require(by, study)
    _lock(study, wanted)
    roles, now, reasons, undone = roles_of(by, study), timezone.now(), [], []
    found = steps.standing().filter(pk__in=[step.pk for step in wanted]).order_by("-pk")
    effects = Prefetch("effects", Step.objects.order_by("item"))
    for step in found.select_related("item", "by").prefetch_related(effects):
        step.item.study = study
        if reason := obstacle(step=step, user=by, roles=roles):
            reasons.append(reason)
        else:
            together = [step, *step.effects.all()]
            marked = Step.objects.filter(pk__in=[each.pk for each in together])
            marked.update(undone_by=by, undone_at=now)
            undone += together
    _put_back(study, undone, by)
    return reasons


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


def _lock(study: Study, wanted: Sequence[Step]) -> None:
    """Lock all that could build on these steps, in the order in which everything else locks it."""
    # This waits for translations. A full lock would also stop the audit entry of a decision that
    # holds the item, and each would then wait for the other.
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    signals.undoing.send(Item, study=study, steps=wanted)
    locked = Item.objects.select_for_update().order_by(*Item.LOCKING_ORDER).values_list("pk")
    items, twins = [s.item_id for s in wanted], [s.item.twin_id for s in wanted]
    list(locked.filter(Q(pk__in=items + twins) | Q(twin__in=items)))
    list(locked.filter(twin__in=items))  # One may have been written during that wait.


def _put_back(study: Study, undone: Sequence[Step], by: User) -> None:
    Review.objects.filter(pk__in=[step.review_id for step in undone]).update(is_undone=True)
    subjects = (
        (step.item, {"undid": step.summary, "done_by": str(step.by or ""), "step": step.pk})
        for step in undone
    )
    audit.record_each("item.undone", subjects, study=study, by=by)
    moved = []
    for step in undone:
        if step.action == Step.Action.SKIP:
            Skip.objects.filter(item=step.item, editor=step.by).delete()
        else:
            for name in steps.STATE:
                setattr(step.item, name, step.before[name])
            moved.append(step.item)
    next_editor.save_moves(moved)
    if reworded := [step.item for step in undone if step.rewords]:
        signals.worded.send(Item, items=reworded)
