"""Serve the review screen. Its script asks for parts of the same pages that work without it."""

from dataclasses import asdict, replace
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from items import access
from items.editor.forms import WordingForm
from items.hints.checks import hints
from items.models import Item, Revision
from items.review import decisions, queue, sitting, steps, undo
from items.review.card import Unsaved, card
from items.review.forms import NotesForm
from items.review.models import Claim, Step
from studies import undo as undo_button
from studies.access import StaffRequest, staff_page
from studies.errors import Refused


@staff_page(access.REVIEW)
def review(request: StaffRequest) -> HttpResponse:
    """Claim and show the editor's next item, or say why there is none."""
    asked = request.GET.get("undone", "")
    undone = _steps_of(request).filter(undone_by=request.user)
    if step := _is_key(asked) and undone.filter(pk=int(asked)).first():
        return _screen(request, step.item, _back_on_screen(request, step))
    if drawn := queue.draw(study=request.study, editor=request.user):
        return _screen(request, drawn, card(request, drawn.pk, in_queue=True))
    context = {
        "skipped": queue.skips(study=request.study, editor=request.user).count(),
        "claimed": Claim.objects.filter(
            item__study=request.study, until__gt=timezone.now()
        ).count(),
        "has_held": request.study.items.filter(is_held=True).exists(),
        **_latest(request),
    }
    return render(request, "items/review/queue_empty.html", context)


@staff_page(access.REVIEW)
@require_POST
def draw_ahead(request: StaffRequest) -> HttpResponse:
    """Claim the editor's next item, and send its card for the script to hold ready."""
    drawn = queue.draw(study=request.study, editor=request.user, besides=_on_screen(request))
    progress = sitting.progress(study=request.study, editor=request.user)
    shown = card(request, drawn.pk, in_queue=True) if drawn else ""
    return JsonResponse({"card": shown, **asdict(progress)})


@staff_page(access.REVIEW)
def previous(request: StaffRequest, step_id: int) -> HttpResponse:
    """Show an item that the editor has already had, with the way to undo what they did."""
    study, editor = request.study, request.user
    step = get_object_or_404(_steps_of(request), pk=step_id, by=editor)
    if step.is_undone:
        return redirect("review", study.slug)
    context = {
        "item": step.item,
        "card": card(request, step.item_id, in_queue=True),
        "looking_back": True,
        "step": step,
        "bar": undo.obstacle(step=step, user=editor, roles=request.roles),
        "previous": sitting.last_step(study=study, editor=editor, before=step),
        "following": sitting.step_after(step, editor=editor),
        "progress": sitting.progress(study=study, editor=editor, looking_at=step),
    }
    return render(request, "items/review/screen.html", context)


@staff_page(access.READ)
@require_POST
def undo_step(request: StaffRequest, step_id: int) -> HttpResponse:
    """Undo a step. In the queue, its item comes back on screen."""
    step = get_object_or_404(_steps_of(request), pk=step_id)
    in_queue = "in_queue" in request.POST and access.REVIEW.admits(request.roles)
    queue_url = reverse("review", args=[request.study.slug])
    try:
        item = undo.undo(step=step, by=request.user)
    except Refused as refusal:
        if _is_script(request):
            return JsonResponse({"refusal": str(refusal)}, status=409)
        messages.error(request, str(refusal))
        return undo_button.back(request, queue_url if in_queue else step.item.get_absolute_url())
    said = f"Undone: {item} is back as it was before it was {step.summary}."
    if in_queue and item.status in Item.IN_REVIEW:
        queue.claim(item=item, editor=request.user)
    if _is_script(request):
        shown = _back_on_screen(request, step)
        return JsonResponse({"card": shown, "latest": _latest_html(request), "said": said})
    messages.success(request, said)
    if in_queue:
        return redirect(f"{queue_url}?undone={step.pk}")
    return undo_button.back(request, item.get_absolute_url())


@staff_page(access.REVIEW)
@require_POST
def renew_claims(request: StaffRequest) -> HttpResponse:
    queue.renew(item_ids=_on_screen(request), editor=request.user)
    return HttpResponse(status=204)


@staff_page(access.REVIEW)
@require_POST
def unskip(request: StaffRequest) -> HttpResponse:
    queue.skips(study=request.study, editor=request.user).delete()
    return redirect("review", request.study.slug)


@staff_page(access.WRITE)
@require_POST
def live_hints(request: StaffRequest, item_id: int, number: int) -> HttpResponse:
    """Send the hints for a wording as it is being typed."""
    revision = revision_or_404(request, item_id, number)
    form = WordingForm(request.POST, kind=revision.item.rules, before=revision.wording)
    wording = form.wording() if form.is_valid() else revision.wording
    found = hints(revision.item.rules, wording, language=request.study.language)
    return render(request, "items/review/hints.html", {"hints": found})


@staff_page(access.WRITE)
@require_POST
def decide(request: StaffRequest, item_id: int, number: int) -> HttpResponse:
    """Carry out what an editor chose. If that is refused, show the card with what they typed."""
    seen = revision_or_404(request, item_id, number)
    action, in_queue = request.POST.get("action", ""), "in_queue" in request.POST
    wording = WordingForm(request.POST, kind=seen.item.rules, before=seen.wording)
    notes = NotesForm(request.POST, kind=seen.item.rules)
    typed = {name: notes[name].value() for name in ("comment", "faults")}
    unsaved = Unsaved(wording.typed(), typed)
    try:
        decided = _act(request, action, seen, wording, notes)
    except Refused as refusal:
        unsaved = replace(unsaved, refusal=str(refusal))
    else:
        if action != "comment":
            return _onward(request, decided, in_queue)
        changed = "" if decided.revision == seen else "This item was reworded in the meantime."
        unsaved = Unsaved(unsaved.wording, typed | {"comment": ""}, changed)
    shown = card(request, item_id, in_queue=in_queue, unsaved=unsaved)
    status = 409 if unsaved.refusal else 200
    if _is_script(request):
        return JsonResponse({"card": shown}, status=status)
    return _screen(request, seen.item, shown, status)


def offer_undo(request: StaffRequest, item: Item) -> None:
    """Say on the next page what the user has just done to an item, beside an Undo button."""
    if step := steps.latest(item, request.user):
        address = reverse("step-undo", args=[request.study.slug, step.pk])
        undo_button.done(request, f"{item}: {_outcome(step)}.", undo=address)


def revision_or_404(request: StaffRequest, item_id: int, number: int) -> Revision:
    return get_object_or_404(Revision, item__study=request.study, item=item_id, number=number)


def _act(
    request: StaffRequest, action: str, seen: Revision, wording: WordingForm, notes: NotesForm
) -> Item:
    by = request.user
    for form in (notes, wording) if action in ("approve", "revise") else (notes,):
        for name, errors in form.errors.items():
            raise Refused(f"{form[name].label}: {errors[0]}")
    match action:
        case "approve":
            edit = wording.wording()
            return decisions.approve(revision=seen, wording=edit, notes=notes.notes(), by=by)
        case "revise":
            revised = decisions.revise(revision=seen, wording=wording.wording(), by=by)
            if said := notes.notes().comment:
                decisions.comment(revision=revised.revision, text=said, by=by)
            return revised
        case "reject":
            return decisions.reject(revision=seen, notes=notes.notes(), by=by)
        case "send_back":
            return decisions.send_back(revision=seen, notes=notes.notes(), by=by)
        case "comment":
            return decisions.comment(revision=seen, text=notes.notes().comment, by=by)
        case "skip":
            if said := notes.notes().comment:
                decisions.comment(revision=seen, text=said, by=by)
            queue.skip(item=seen.item, by=by)
            return seen.item
    raise Refused("Choose what to do with the item.")


def _onward(request: StaffRequest, decided: Item, in_queue: bool) -> HttpResponse:
    url = reverse("review", args=[request.study.slug]) if in_queue else decided.get_absolute_url()
    if not in_queue:
        offer_undo(request, decided)
    if not _is_script(request):
        return redirect(url)
    return JsonResponse({"url": url, "latest": _latest_html(request)})


def _back_on_screen(request: StaffRequest, step: Step) -> str:
    """Render the card of an item whose step was undone, with the notes that went with the step."""
    notes = {"comment": step.review.comment, "faults": step.review.faults} if step.review else {}
    return card(request, step.item_id, in_queue=True, unsaved=Unsaved(notes=notes))


def _latest(request: StaffRequest) -> dict[str, Any]:
    step = sitting.last_step(study=request.study, editor=request.user)
    return {"step": step, "previous": step, "outcome": step and _outcome(step)}


def _latest_html(request: StaffRequest) -> str:
    return render_to_string("items/review/latest.html", _latest(request), request)


def _outcome(step: Step) -> str:
    """Say where a step left its item, or what the step was if the item has since moved on."""
    item = step.item
    if step.action in (Step.Action.SKIP, Step.Action.REVISE) or steps.after(step).exists():
        return step.summary
    status = item.get_status_display().lower()
    return f"{status}, now with {item.assignee}" if item.assignee else status


def _screen(request: StaffRequest, shown: Item, html: str, status: int = 200) -> HttpResponse:
    context = {
        "item": shown,
        "card": html,
        "progress": sitting.progress(study=request.study, editor=request.user),
        **_latest(request),
    }
    return render(request, "items/review/screen.html", context, status=status)


def _steps_of(request: StaffRequest) -> QuerySet[Step]:
    return Step.objects.filter(item__study=request.study)


def _is_script(request: StaffRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def _on_screen(request: StaffRequest) -> list[int]:
    return [int(pk) for pk in request.POST.getlist("item")[:2] if _is_key(pk)]


def _is_key(text: str) -> bool:
    return text.isdecimal() and len(text) < 19
