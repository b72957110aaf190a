"""Serve the pages that count a frame, settle the allocation and draw."""

from io import BytesIO
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import page_of, refusals_on
from studies.site_address import is_loopback, site_of
from surveys import access
from surveys.sampling import draws, frame_subprocess, limits
from surveys.sampling.allocation import Allocation
from surveys.sampling.forms import AllocationForm, FrameForm, IssueForm
from surveys.sampling.models import Draw


@staff_page(access.DRAW_SAMPLE)
def start(request: StaffRequest) -> HttpResponse:
    """List the draws, and count an uploaded frame."""
    form = FrameForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        said = form.cleaned_data
        with refusals_on(form), said["file"] as upload:
            columns = {name: said[name] for name in ("id_columns", "columns")}
            census = frame_subprocess.run("count", **_located(upload), **columns)
            return _allocation_page(request, AllocationForm.starting(census, total=said["total"]))
    draws = Draw.objects.filter(link__wave__study=request.study).order_by("-pk")
    page = page_of(request, draws.select_related("link__wave__study"))
    return render(request, "surveys/sampling/draws.html", {"form": form, "page": page})


@staff_page(access.DRAW_SAMPLE)
def allocate(request: StaffRequest) -> HttpResponseBase:
    """Show the allocation, or draw it and send the invitation list."""
    if "census" not in request.POST:
        return redirect("draws", request.study.slug)
    form = AllocationForm(request.POST)
    if "update" in request.POST:
        kept = {name: request.POST.get(name) for name in ("name", "wave", "suffix")}
        return _allocation_page(request, form, IssueForm(study=request.study, initial=kept))
    issue = IssueForm(request.POST, request.FILES, study=request.study)
    if (allocation := _allocation(form)) and issue.is_valid():
        with refusals_on(issue):
            return _draw(request, form, allocation, issue)
    return _allocation_page(request, form, issue)


@staff_page(access.DRAW_SAMPLE)
def show(request: StaffRequest, pk: int) -> HttpResponse:
    draw = _find(request, pk)
    context = {"draw": draw, "allocation": draws.allocation_of(draw), "crowd": limits.CROWD}
    return render(request, "surveys/sampling/draw.html", context)


@staff_page(access.DRAW_SAMPLE)
@require_POST
def void(request: StaffRequest, pk: int) -> HttpResponse:
    draw = _find(request, pk)
    draws.void(draw=draw, by=request.user)
    messages.success(request, "The unspent tickets are void.")
    return redirect(draw)


@staff_page(access.DRAW_SAMPLE)
def again(request: StaffRequest, pk: int) -> HttpResponse:
    """Start a new draw with the counts, seed and wishes of an earlier one."""
    draw = _find(request, pk)
    wishes = {
        f"{wish}{number}": stratum[wish]
        for number, stratum in enumerate(draw.strata)
        for wish in ("factor", "exact")
    }
    form = AllocationForm.starting(draws.census_of(draw), total=draw.size, seed=draw.seed, **wishes)
    kept = {"name": f"{draw.link.name[:90]} (again)", "wave": draw.link.wave_id}
    return _allocation_page(request, form, IssueForm(study=request.study, initial=kept))


def _draw(
    request: StaffRequest, form: AllocationForm, allocation: Allocation, issue: IssueForm
) -> HttpResponseBase:
    if request.POST.get("shown") != str(allocation.sizes):
        raise Refused("Your changes gave a new allocation. Check it, and choose the frame again.")
    said = dict(issue.cleaned_data)
    with said.pop("file") as upload:
        facts = {"census": form.counted, "seed": form.cleaned_data["seed"]}
        order = draws.Order(allocation=allocation, site=site_of(request), **facts, **said)
        try:
            draw, invitations = draws.draw(
                order=order, **_located(upload), run=frame_subprocess.run, by=request.user
            )
        except draws.AlreadyDrawn as refusal:
            messages.warning(request, str(refusal))
            return redirect(refusal.draw)
    name = f"invitations-{draw.link.slug}.{order.suffix}"
    return FileResponse(BytesIO(invitations), as_attachment=True, filename=name)


def _allocation(form: AllocationForm) -> Allocation | None:
    if form.is_valid():
        with refusals_on(form):
            return form.allocation()
    return None


def _allocation_page(
    request: StaffRequest, form: AllocationForm, issue: IssueForm | None = None
) -> HttpResponse:
    allocation = _allocation(form)
    context = {
        "form": form,
        "issue": issue or IssueForm(study=request.study, initial={"name": "Drawn sample"}),
        "allocation": allocation,
        "exposed": allocation.exposed if allocation else [],
        "rows": form.rows(allocation),
        "crowd": limits.CROWD,
        "is_local": is_loopback(site_of(request)),
    }
    return render(request, "surveys/sampling/allocation.html", context)


def _located(upload: Any) -> dict[str, Any]:
    """Return the path and name of an upload. Closing the upload deletes its file."""
    return {"path": Path(upload.temporary_file_path()), "name": upload.name}


def _find(request: StaffRequest, pk: int) -> Draw:
    draws = Draw.objects.select_related("link__wave__study", "drawn_by")
    return get_object_or_404(draws, pk=pk, link__wave__study=request.study)
