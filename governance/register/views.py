"""Serve the public register and misuse form, and the staff's queue of misuse reports."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from governance import access, rate_limits
from governance.public import PublicRequest, public_page
from governance.public_forms import public_refusals_on
from governance.register import misuse
from governance.register.forms import ActionForm, MisuseForm
from studies.access import StaffRequest, staff_page
from studies.pages import page_of


@public_page
def register(request: PublicRequest) -> HttpResponse:
    grants = request.benchmark.grants.select_related("submission__signature")
    page = page_of(request, grants.prefetch_related("releases").order_by("-pk"))
    context = {"section": "register", "page": page}
    return render(request, "governance/register/register.html", context)


@public_page
def report_misuse(request: PublicRequest) -> HttpResponse:
    study, reader = request.benchmark, request.reader
    initial = {"grant": request.GET.get("use")}
    form = MisuseForm(study, request.POST or None, initial=initial, reader=reader)
    if form.is_valid():
        with public_refusals_on(form, reader):
            rate_limits.slow_visitor(request)
            misuse.report(study=study, **form.cleaned_data)
            messages.success(request, reader.say("access.misuse_thanks"))
            return redirect(reader.url("report-misuse", study.slug))
    return render(request, "governance/register/misuse.html", {"section": "misuse", "form": form})


@staff_page(access.GOVERN)
def reports(request: StaffRequest) -> HttpResponse:
    rows = misuse.visible(request.study, request.user).select_related("study", "grant__submission")
    page = page_of(request, rows.order_by("is_closed", "-pk"))
    return render(request, "governance/register/reports.html", {"page": page})


@staff_page(access.GOVERN)
def report(request: StaffRequest, report_id: int) -> HttpResponse:
    found = get_object_or_404(misuse.visible(request.study, request.user), pk=report_id)
    form = ActionForm(request.POST or None, initial={"closes": found.is_closed})
    if form.is_valid():
        misuse.act(report=found, by=request.user, **form.cleaned_data)
        return redirect(found)
    actions = found.actions.select_related("taken_by").order_by("pk")
    context = {"report": found, "actions": actions, "form": form}
    return render(request, "governance/register/report.html", context)
