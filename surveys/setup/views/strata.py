"""Serve the strata as designed. Nothing here counts respondents."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.pages import refusals_as_messages
from surveys import access
from surveys.models import Stratum
from surveys.setup import strata
from surveys.setup.forms.strata import StratumForm


class MoveForm(forms.Form):
    to = forms.IntegerField(min_value=0, max_value=10_000)


@staff_page(access.SEE_SURVEY)
def overview(request: StaffRequest) -> HttpResponse:
    context = {
        "strata": list(request.study.strata.prefetch_related("levels")),
        "may_design": access.DESIGN.admits(request.roles),
    }
    return render(request, "surveys/setup/strata.html", context)


@staff_page(access.DESIGN)
def edit(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    study = request.study
    stratum = None if pk is None else get_object_or_404(study.strata, pk=pk)
    stored, is_fixed = strata.Plan.of(stratum) if stratum else None, strata.are_in_use(study)
    form = StratumForm(request.POST or None, stored=stored, is_fixed=is_fixed)
    if "more" not in request.POST and form.is_valid():
        with form.saving():
            plan, seen = form.plan(), form.cleaned_data["seen"]
            if stratum:
                strata.edit_stratum(stratum=stratum, plan=plan, seen=seen, by=request.user)
            else:
                strata.add_stratum(study=study, plan=plan, by=request.user)
            messages.success(request, f"Saved {plan.name}.")
            return redirect("strata", study.slug)
    context = {
        "form": form,
        "stratum": stratum,
        "is_fixed": is_fixed,
        "smallest": strata.SMALLEST_HARD_QUOTA,
    }
    return render(request, "surveys/setup/stratum.html", context)


@staff_page(access.DESIGN)
@require_POST
def move(request: StaffRequest, pk: int) -> HttpResponse:
    stratum: Stratum = get_object_or_404(request.study.strata, pk=pk)
    if (form := MoveForm(request.POST)).is_valid():
        strata.move_stratum(stratum=stratum, by=request.user, **form.cleaned_data)
    return redirect(f"{reverse('strata', args=[request.study.slug])}#stratum-{pk}")


@staff_page(access.DESIGN)
@require_POST
def remove(request: StaffRequest, pk: int) -> HttpResponse:
    if stratum := request.study.strata.filter(pk=pk).first():
        with refusals_as_messages(request):
            strata.remove_stratum(stratum=stratum, by=request.user)
            messages.success(request, f"Removed {stratum}.")
    return redirect("strata", request.study.slug)
