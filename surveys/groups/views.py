"""Serve the named groups, and governance's decisions on them. Nothing here counts respondents."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from studies import undo
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import refusals_as_messages
from surveys import access
from surveys.groups import approvals, services
from surveys.groups.forms import DecisionForm, GroupForm
from surveys.groups.models import groups_of
from tabular.smallest_cell import SMALLEST_CELL


@staff_page(access.SEE_SURVEY)
def overview(request: StaffRequest) -> HttpResponse:
    context = {
        "groups": groups_of(request.study),
        "has_strata": request.study.strata.exists(),
        "may_design": access.DESIGN.admits(request.roles),
        "may_decide": access.APPROVE_GROUPS.admits(request.roles),
    }
    return render(request, "surveys/groups/groups.html", context)


@staff_page(access.DESIGN)
def edit(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    """Add or change a group. The button `check` says its rule in words, and saves nothing."""
    study = request.study
    group = None if pk is None else get_object_or_404(study.named_groups, pk=pk)
    strata = list(study.strata.prefetch_related("levels"))
    plan = services.Plan.of(group) if group else None
    form = GroupForm(request.POST or None, strata=strata, stored=plan)
    if form.is_bound:
        plan = None
    if form.is_valid():
        with form.saving():
            plan, seen = form.plan(), form.cleaned_data["seen"]
            if "check" not in request.POST:
                if group:
                    services.edit_group(group=group, plan=plan, seen=seen, by=request.user)
                else:
                    services.add_group(study=study, plan=plan, by=request.user)
                saved = plan.definition
                messages.success(request, f"Saved {saved.name}. {saved.in_words}")
                return redirect("groups", study.slug)
    context = {"form": form, "group": group, "definition": plan and plan.definition}
    return render(request, "surveys/groups/group.html", context)


@staff_page(access.DESIGN)
@require_POST
def remove(request: StaffRequest, pk: int) -> HttpResponse:
    if group := request.study.named_groups.filter(pk=pk).first():
        services.remove_group(group=group, by=request.user)
        messages.success(request, f"Removed {group}.")
    return redirect("groups", request.study.slug)


@staff_page(access.APPROVE_GROUPS)
def decisions(request: StaffRequest) -> HttpResponse:
    waiting = approvals.waiting(request.study)
    context = {
        "waiting": waiting,
        "decided": [group for group in groups_of(request.study) if group not in waiting],
        "smallest": SMALLEST_CELL,
    }
    return render(request, "surveys/groups/decisions.html", context)


@staff_page(access.APPROVE_GROUPS)
@require_POST
def decide(request: StaffRequest, pk: int) -> HttpResponse:
    with refusals_as_messages(request):
        if not (group := request.study.named_groups.filter(pk=pk).first()):
            raise Refused("Someone removed that group, so there is nothing to decide.")
        if not (form := DecisionForm(request.POST)).is_valid():
            raise Refused(f"Nothing was decided about {group}. Try again, with a shorter reason.")
        approvals.decide(group=group, by=request.user, **form.cleaned_data)
        outcome = "may be" if form.cleaned_data["approves"] else "will not be"
        address = reverse("group-undo", args=[request.study.slug, pk])
        undo.done(request, f"{group} {outcome} shown in new releases.", undo=address)
    return redirect("group-decisions", request.study.slug)


@staff_page(access.APPROVE_GROUPS)
@require_POST
def take_back(request: StaffRequest, pk: int) -> HttpResponse:
    group = get_object_or_404(request.study.named_groups, pk=pk)
    with undo.reported(request, f"{group} waits for a decision, and stays out of new releases."):
        approvals.take_back(group=group, by=request.user)
    return redirect("group-decisions", request.study.slug)
