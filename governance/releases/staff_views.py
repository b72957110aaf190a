"""Serve the pages on which staff propose releases and decide on them."""

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from governance import access
from governance.findings import previews
from governance.findings.editor import number_in
from governance.releases import decisions, page_context, tasks
from governance.releases.about import about
from governance.releases.forms import ProposalForm, ReasonForm
from governance.releases.models import CONTROLLED, PUBLIC, Release
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_as_messages, refusals_on
from studies.site_address import site_of
from surveys.language.reader import Reader


@staff_page(access.SEE_RELEASES)
def releases(request: StaffRequest) -> HttpResponse:
    stored = request.study.releases.select_related("proposed_by", "run").order_by("-pk")
    context = {
        "page": page_of(request, stored),
        "may_propose": access.PROPOSE.admits(request.roles),
    }
    return render(request, "governance/releases/list.html", context)


@staff_page(access.PROPOSE)
def propose(request: StaffRequest) -> HttpResponse:
    form = ProposalForm(request.POST or None, study=request.study)
    if form.is_valid():
        with refusals_on(form):
            proposal = form.proposal(site=site_of(request))
            return redirect(tasks.propose(study=request.study, proposal=proposal, by=request.user))
    context = {"form": form, "has_run": request.study.weighting_runs.exists()}
    return render(request, "governance/releases/propose.html", context)


@staff_page(access.SEE_RELEASES)
def release(request: StaffRequest, release_id: int) -> HttpResponse:
    found = _release(request, release_id)
    context = {
        "release": found,
        "card": found.card,
        "about": about(found.card, Reader(original=request.study.language)),
        "since": found.changes.get("since", found.version - 1),
        "public": page_context.listing(found, PUBLIC),
        "controlled": page_context.listing(found, CONTROLLED),
        "obstacle": found.status == Release.Status.PROPOSED and decisions.obstacle(found),
        "governs": access.GOVERN.admits(request.roles),
        "holds_data": access.HOLD_DATA.admits(request.roles),
        "findings": previews.of_release(request, found),
        "form": ReasonForm(),
    }
    return render(request, "governance/releases/release.html", context)


@staff_page(access.SEE_RELEASES)
def file(request: StaffRequest, release_id: int, name: str) -> FileResponse:
    found = _with_files(request, release_id)
    return page_context.staff_download(release=found, name=name, by=request.user)


@staff_page(access.GOVERN)
@require_POST
def publish(request: StaffRequest, release_id: int) -> HttpResponse:
    found = _release(request, release_id)
    read = number_in(request.POST.get("findings")) or 0
    with refusals_as_messages(request):
        decisions.publish(release=found, by=request.user, findings_read=read)
        messages.success(request, f"{found} is public.")
    return redirect(found)


@staff_page(access.HOLD_DATA)
@require_POST
def decline(request: StaffRequest, release_id: int) -> HttpResponse:
    found = _release(request, release_id)
    with refusals_as_messages(request):
        decisions.decline(release=found, reason=_reason(request), by=request.user)
    return redirect(found)


@staff_page(access.GOVERN)
@require_POST
def withdraw(request: StaffRequest, release_id: int) -> HttpResponse:
    found = _release(request, release_id)
    with refusals_as_messages(request):
        decisions.withdraw(release=found, reason=_reason(request), by=request.user)
        messages.success(request, f"{found} is withdrawn. Those who hold it are being told.")
    return redirect(found)


def _release(request: StaffRequest, release_id: int) -> Release:
    return get_object_or_404(request.study.releases, pk=release_id)


def _with_files(request: StaffRequest, release_id: int) -> Release:
    stored = request.study.releases.exclude(status=Release.Status.DECLINED)
    return get_object_or_404(stored, pk=release_id)


def _reason(request: StaffRequest) -> str:
    form = ReasonForm(request.POST)
    return form.cleaned_data["reason"] if form.is_valid() else ""
