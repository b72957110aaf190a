"""Show an item's own page and a bulk action's, and carry out what is chosen there."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items import access
from items.bank import bulk_actions, moves
from items.models import Item, Revision
from items.page import batches, forms
from items.page.models import Act
from items.page.standing import OFFERS
from items.review import lead_actions, steps
from items.review.card import Unsaved, card
from items.review.decisions import Stale
from items.review.models import Step
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.models import User
from studies.pages import page_of, refusals_as_messages
from tabular.plurals import counted

# What an action says that it did, and the address that undoes it, or "" if nothing changed.
Done = tuple[str, str]


@staff_page(access.READ)
def item(request: StaffRequest, item_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.items, pk=item_id)
    return _page(request, found, Unsaved())


def _settle(seen: Revision, by: User, *, decision: Any, reason: str) -> Done:
    item = lead_actions.settle(revision=seen, decision=decision, comment=reason, by=by)
    return _done(steps.latest(item, by), f"{item} is settled: {item.get_status_display().lower()}.")


def _recall(seen: Revision, by: User, *, reason: str) -> Done:
    step = lead_actions.recall(revision=seen, evidence=reason, by=by)
    if step is None:
        raise Refused("This wording was sent back for that very reason before. Say what is new.")
    return _done(step, f"{seen.item} is out of the survey, and back with the editors.")


def _retire(seen: Revision, by: User, *, reason: str) -> Done:
    step = lead_actions.retire(item=seen.item, reason=reason, by=by)
    return _done(step, f"{seen.item} is rejected.")


def _reopen(seen: Revision, by: User) -> Done:
    step = lead_actions.reopen(item=seen.item, by=by)
    said = "is back in the first round" if step else "is not rejected, so nothing was changed"
    return _done(step, f"{seen.item} {said}.")


def _assign(seen: Revision, by: User, *, to: User | None) -> Done:
    item = seen.item
    step = lead_actions.assign(item=item, to=to, by=by)
    if step is None and (item.assignee != to or item.status not in Item.IN_REVIEW):
        raise Refused(f"{item} has moved on, and {to or 'an editor'} cannot take it as it stands.")
    return _done(step, f"{item} is in {to or 'every editor'}’s queue.")


def _move(seen: Revision, by: User, *, topic: Any) -> Done:
    item = seen.item
    outcome = bulk_actions.move(study=item.study, item_ids=[item.pk], topic=topic.name, by=by)
    return f"{item} is in the topic “{topic}”.", outcome.undo_url


def _done(step: Step | None, said: str) -> Done:
    return said, reverse("step-undo", args=[step.item.study.slug, step.pk]) if step else ""


ACTIONS: dict[str, tuple[type[forms.ActionForm], Callable[..., Done]]] = {
    "settle": (forms.SettlingForm, _settle),
    "recall": (forms.ReasonForm, _recall),
    "retire": (forms.ReasonForm, _retire),
    "reopen": (forms.ActionForm, _reopen),
    "assign": (forms.AssigningForm, _assign),
    "move": (forms.MovingForm, _move),
}


def view_for(name: str) -> Callable[..., HttpResponse]:
    """Return the view that carries out one action. A refusal keeps the reason that was typed."""
    form_class, run = ACTIONS[name]

    @staff_page(OFFERS[name].rule)
    def act(request: StaffRequest, item_id: int) -> HttpResponse:
        found = get_object_or_404(request.study.items, pk=item_id)
        if request.method != "POST":
            return redirect(found)
        form = form_class(request.study, request.POST)
        try:
            for errors in form.errors.values():
                raise Refused(str(errors[0]))
            asked = dict(form.cleaned_data)
            if asked.pop("revision") != found.revision.number:
                raise Stale(f"{found} was reworded while you had it open. Read it again first.")
            said, address = run(found.revision, request.user, **asked)
        except Refused as refusal:
            messages.error(request, str(refusal))
            typed = {"action": name, "reason": request.POST.get("reason", "")}
            return _page(request, found, Unsaved(notes=typed), status=409)
        undo.done(request, said, undo=address)
        return redirect(found)

    return act


@staff_page(access.CURATE)
@require_POST
def undo_move(request: StaffRequest, item_id: int, act_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.items, pk=item_id)
    act = get_object_or_404(found.acts, pk=act_id, kind=Act.Kind.MOVE)
    with undo.reported(request, f"{found} has its earlier topic."):
        moves.undo(act=act, by=request.user)
    return redirect(found)


@staff_page(access.READ)
def batch(request: StaffRequest, batch_id: int) -> HttpResponse:
    """List the items of a bulk action, beginning with those on which it still stands."""
    found = get_object_or_404(request.study.batches, pk=batch_id)
    parts = found.parts.select_related("item__current_revision", "undone_by", "by")
    page = page_of(request, parts.order_by(F("undone_at").asc(nulls_first=True), "pk"))
    bar = batches.bar_to_undoing(found, request.user, request.roles)
    context: dict[str, Any] = {
        "batch": found,
        "page": page,
        "bar": bar,
        "standing": parts.filter(undone_at=None).count(),
        "rows": [
            (
                part,
                ""
                if bar or part.is_undone
                else batches.obstacle(part, request.user, request.roles),
            )
            for part in page
        ],
    }
    is_open = (not part.is_undone and not obstacle for part, obstacle in context["rows"])
    context["may_undo"] = not bar and (any(is_open) or context["standing"] > len(page))
    return render(request, "items/page/batch.html", context)


@staff_page(access.CURATE)
@require_POST
def undo_batch(request: StaffRequest, batch_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.batches, pk=batch_id)
    with refusals_as_messages(request):
        undone = batches.undo(batch=found, by=request.user)
        said = f"Put back {counted(undone.restored, 'item')}."
        if not undone.kept:
            messages.success(request, f"Undone. {said}")
            return undo.back(request, otherwise=found.get_absolute_url())
        left = f"{counted(undone.kept, 'item')} could not be put back: the list says why."
        messages.warning(request, f"{said} {left}")
    return redirect(found)


def _page(request: StaffRequest, shown: Item, unsaved: Unsaved, status: int = 200) -> HttpResponse:
    context = {"item": shown, "card": card(request, shown.pk, in_queue=False, unsaved=unsaved)}
    return render(request, "items/review/screen.html", context, status=status)
