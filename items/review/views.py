"""Serve the review screen. Its script asks for parts of the same pages that work without it."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from items import access
from items.editor.forms import WordingForm
from items.hints.checks import hints
from items.models import Item, Revision
from items.review import decisions, queue
from items.review.card import Unsaved, card
from items.review.forms import NotesForm
from items.review.models import Claim
from studies.access import StaffRequest, staff_page
from studies.errors import Refused


@staff_page(access.REVIEW)
def review(request: StaffRequest) -> HttpResponse:
    """Claim and show the editor's next item, or say why there is none."""
    if drawn := queue.draw(study=request.study, editor=request.user):
        return _screen(request, drawn, card(request, drawn.pk, in_queue=True))
    context = {
        "skipped": queue.skips(study=request.study, editor=request.user).count(),
        "claimed": Claim.objects.filter(
            item__study=request.study, until__gt=timezone.now()
        ).count(),
        "has_held": request.study.items.filter(is_held=True).exists(),
    }
    return render(request, "items/review/queue_empty.html", context)


@staff_page(access.REVIEW)
@require_POST
def draw_ahead(request: StaffRequest) -> HttpResponse:
    """Claim the editor's next item, and send its card for the script to hold ready."""
    drawn = queue.draw(study=request.study, editor=request.user, besides=_on_screen(request))
    return HttpResponse(card(request, drawn.pk, in_queue=True) if drawn else "")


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
            return _onward(request, decided, action, in_queue)
        changed = "" if decided.revision == seen else "This item was reworded in the meantime."
        unsaved = Unsaved(unsaved.wording, typed | {"comment": ""}, changed)
    shown = card(request, item_id, in_queue=in_queue, unsaved=unsaved)
    status = 409 if unsaved.refusal else 200
    if _is_script(request):
        return JsonResponse({"card": shown}, status=status)
    return _screen(request, seen.item, shown, status)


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


def _onward(request: StaffRequest, decided: Item, action: str, in_queue: bool) -> HttpResponse:
    outcome = "skipped" if action == "skip" else decided.get_status_display().lower()
    if decided.assignee and action != "skip":
        outcome += f", now with {decided.assignee}"
    if "has_next" not in request.POST:
        messages.success(request, f"{decided}: {outcome}.")
    if _is_script(request):
        return JsonResponse(
            {"code": decided.code, "outcome": outcome, "url": decided.get_absolute_url()}
        )
    return redirect("review", request.study.slug) if in_queue else redirect(decided)


def _screen(request: StaffRequest, shown: Item, html: str, status: int = 200) -> HttpResponse:
    return render(request, "items/review/screen.html", {"item": shown, "card": html}, status=status)


def _is_script(request: StaffRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def _on_screen(request: StaffRequest) -> list[int]:
    return [int(pk) for pk in request.POST.getlist("item")[:2] if pk.isdecimal() and len(pk) < 19]
