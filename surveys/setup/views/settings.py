"""Serve the survey's settings."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from items import access as item_access
from studies.access import StaffRequest, staff_page
from surveys import access
from surveys.setup import settings
from surveys.setup.forms.design import SettingsForm


@staff_page(access.DESIGN)
def edit(request: StaffRequest) -> HttpResponse:
    study = request.study
    stored = settings.Settings.of(study)
    form = SettingsForm.showing(stored, request.POST or None)
    if form.is_valid():
        with form.saving():
            seen = form.cleaned_data["seen"]
            settings.change(study=study, settings=form.wanted, seen=seen, by=request.user)
            messages.success(request, "Saved the settings.")
            if study.other_languages and set(form.wanted.screener) - set(stored.screener):
                messages.warning(request, "Have the new screener questions translated.")
            return redirect("survey-settings", study.slug)
    context = {
        "form": form,
        "stored": stored,
        "is_rate_capped": round(100 * stored.check_rate, 6) > stored.highest_check_percent,
        "missing": settings.missing_checks(study),
        "may_write": item_access.WRITE.admits(request.roles),
    }
    return render(request, "surveys/setup/settings.html", context)
