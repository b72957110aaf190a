"""Serve the pages on which staff choose a release's findings, and governance decides on them."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from governance import access
from governance.findings import approved, drafts, previews, services, steps
from governance.findings.drafts import Drafter, Entry
from governance.findings.editor import Editor, entries_in, number_in
from governance.findings.models import Selection
from governance.public import languages_of
from governance.releases.forms import ReasonForm
from governance.releases.models import Release
from items.translations.languages import LANGUAGES
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_as_messages
from tabular.errors import UserError

Status = Selection.Status


@staff_page(access.SEE_RELEASES)
def findings(request: StaffRequest, release_id: int | None = None) -> HttpResponse:
    """Show what waits, what is public and all earlier versions, by default of the last release."""
    standing = list(_standing(request).order_by("-version"))
    release = _release(request, release_id) if release_id else next(iter(standing), None)
    if release is None:
        return render(request, "governance/findings/no_release.html")
    versions = list(release.selections.select_related("proposed_by", "decided_by"))
    versions.sort(key=lambda each: -each.number)
    waiting, public = approved.waiting(release), approved.public(release)
    decided = next((each for each in versions if each.status in services.BEFORE), None)
    before = public.worded if public else None
    context = {
        "release": release,
        "standing": standing,
        "newest": next((each for each in standing if each.is_published), None),
        "waiting": waiting,
        "proposed": waiting and previews.of(release, waiting.worded, before),
        "public": public,
        "shown": public and previews.of(release, public.worded),
        "unworded": [
            LANGUAGES[code].name
            for code in languages_of(request.study)
            if any(code not in each.drawn for each in before or ())
        ],
        "versions": versions,
        "undoable": decided if decided and not services.obstacle_to_undoing(decided) else None,
        "governs": access.GOVERN.admits(request.roles),
        "chooses": access.CHOOSE_FINDINGS.admits(request.roles),
    }
    return render(request, "governance/findings/findings.html", context)


@staff_page(access.CHOOSE_FINDINGS)
def choose(request: StaffRequest, release_id: int) -> HttpResponse:
    """Show the editor or its preview, and send the findings once they have been previewed."""
    release = _release(request, release_id)
    posted: QueryDict = request.POST
    if posted and "send" not in posted and (step := steps.keep(request, release)):
        return redirect(f"{request.path}?step={step}")
    if not posted and (step := request.GET.get("step")):
        posted = steps.form_of(request, release, step)
        if not posted:
            messages.info(request, "That step is no longer kept, so these are the saved findings.")
    drafter, after = Drafter(release), number_in(posted.get("after"))
    if after is None:
        after, entries = services.last_number(release), _to_begin_with(request, release)
    else:
        entries = entries_in(posted, list(drafter.readers))
    editor = Editor(drafter, entries, entries_in(posted, list(drafter.readers), "out-"))
    editor.press(posted)
    rows = editor.rows()
    faults = [box for row in rows for box in row.boxes if box.fault]
    is_sound = not (faults or editor.dropped)
    context: dict[str, Any] = {"release": release, "editor": editor, "rows": rows, "after": after}
    if is_sound and "send" in request.POST:
        try:
            return _send(request, release, editor.entries, after)
        except services.Overtaken:
            context |= {"is_overtaken": True, "after": services.last_number(release)}
        except UserError as error:
            messages.error(request, str(error))
    if is_sound and ("send" in posted or "preview" in posted):
        public = approved.public(release)
        context["proposed"] = previews.of(release, editor.worded, public.worded if public else None)
        return render(request, "governance/findings/preview.html", context)
    typed = posted.get("q", "")
    turned = "1" if "search" in posted else posted.get("turn", posted.get("page"))
    context |= {
        "faults": faults,
        "q": typed,
        "page": editor.candidates(typed, turned),
        "most": drafts.MOST,
    }
    return render(request, "governance/findings/choose.html", context)


@staff_page(access.CHOOSE_FINDINGS)
@require_POST
def take_back(request: StaffRequest, release_id: int, number: int) -> HttpResponse:
    selection = _selection(request, release_id, number)
    with refusals_as_messages(request):
        services.take_back(selection=selection, by=request.user)
        messages.success(request, f"Version {number} is taken back. You can start from it again.")
    return redirect(selection)


@staff_page(access.GOVERN)
@require_POST
def approve(request: StaffRequest, release_id: int, number: int) -> HttpResponse:
    selection = _selection(request, release_id, number)
    with refusals_as_messages(request):
        services.approve(selection=selection, by=request.user)
        _done(request, selection, "These findings are public.")
    return redirect(selection)


@staff_page(access.GOVERN)
@require_POST
def decline(request: StaffRequest, release_id: int, number: int) -> HttpResponse:
    selection = _selection(request, release_id, number)
    with refusals_as_messages(request):
        services.decline(selection=selection, reason=_reason(request), by=request.user)
        _done(request, selection, f"Version {number} is declined.")
    return redirect(selection)


@staff_page(access.GOVERN)
@require_POST
def take_down(request: StaffRequest, release_id: int, number: int) -> HttpResponse:
    selection = _selection(request, release_id, number)
    with refusals_as_messages(request):
        services.take_down(selection=selection, reason=_reason(request), by=request.user)
        _done(request, selection, "The findings are off the public site.")
    return redirect(selection)


@staff_page(access.GOVERN)
@require_POST
def undo_decision(
    request: StaffRequest, release_id: int, number: int, decision: str
) -> HttpResponse:
    selection = _selection(request, release_id, number)
    if decision not in services.BEFORE:
        raise Http404
    now = "is public again" if decision == Status.TAKEN_DOWN else "waits for a decision again"
    with undo.reported(request, f"Version {number} {now}."):
        services.undo(selection=selection, decision=decision, by=request.user)
    return redirect(selection)


def _to_begin_with(request: StaffRequest, release: Release) -> list[Entry]:
    """Return the version that the address names, or else the newest that was not taken back."""
    versions = release.selections.order_by("number")
    if number := number_in(request.GET.get("from")):
        start: Selection | None = get_object_or_404(versions, number=number)
    else:
        start = versions.exclude(status=Status.TAKEN_BACK).last()
    worded = start.worded if start else drafts.first(release)[0]
    return [Entry(each.key, each.words) for each in worded]


def _send(
    request: StaffRequest, release: Release, entries: list[Entry], after: int
) -> HttpResponse:
    sent = services.choose(release=release, entries=entries, by=request.user, after=after)
    if sent.number > after and sent.status == Status.PROPOSED:
        address = reverse("findings-take-back", args=[request.study.slug, release.pk, sent.number])
        undo.done(request, "The findings are with governance.", undo=address)
    else:
        messages.info(request, f"These are the same as version {sent.number}, so nothing was sent.")
    return redirect(sent)


def _done(request: StaffRequest, selection: Selection, text: str) -> None:
    place = [request.study.slug, selection.release_id, selection.number, selection.status]
    undo.done(request, text, undo=reverse("findings-undo", args=place))


def _standing(request: StaffRequest) -> QuerySet[Release]:
    return request.study.releases.filter(status__in=services.STANDING)


def _release(request: StaffRequest, release_id: int) -> Release:
    return get_object_or_404(_standing(request), pk=release_id)


def _selection(request: StaffRequest, release_id: int, number: int) -> Selection:
    return get_object_or_404(_release(request, release_id).selections, number=number)


def _reason(request: StaffRequest) -> str:
    form = ReasonForm(request.POST)
    return form.cleaned_data["reason"] if form.is_valid() else ""
