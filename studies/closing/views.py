"""The page on which a lead closes the study, moves its last day, or confirms the deletion."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studies import closing
from studies.access import StaffRequest, staff_page
from studies.closing import retention
from studies.models import Job, Study
from studies.pages import refusals_on
from tabular.smallest_cell import SMALLEST_CELL


class ClosingForm(forms.Form):
    keep_until = forms.DateField(
        label="Keep individual answers until",
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="The last day that your consent text and ethics approval allow.",
    )
    name = forms.CharField()

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data, initial={"keep_until": study.keep_until})
        self.slug = study.slug
        self.fields["name"].label = f"To confirm, type “{study.slug}”"

    def clean_name(self) -> str:
        if self.cleaned_data["name"].casefold() != self.slug:
            raise forms.ValidationError("That is not this study’s short name.")
        return self.slug


class DeletionForm(forms.Form):
    today = forms.DateField(
        label="Today’s date",
        widget=forms.DateInput({"type": "date"}),
        help_text="By your own phone or calendar, in case the server’s clock is wrong.",
    )


@staff_page(closing.CLOSE)
def close(request: StaffRequest) -> HttpResponse:
    if retention.awaits_confirmation(request.study):
        return _confirm_deletion(request)
    form = ClosingForm(request.POST or None, study=request.study)
    if form.is_valid():
        with refusals_on(form):
            until = form.cleaned_data["keep_until"]
            closing.close(study=request.study, keep_until=until, by=request.user)
            messages.success(request, "The study is closed, and the date is saved.")
            return redirect("closing", request.study.slug)
    context = {"form": form, "job": _deletion(request.study), "smallest_cell": SMALLEST_CELL}
    return render(request, "studies/closing.html", context)


def _deletion(study: Study) -> Job | None:
    """Return the job that is deleting the answers, or else the last that did."""
    jobs = study.jobs.filter(kind=closing.forget.name).order_by("pk")
    return jobs.filter(status__in=Job.ACTIVE).last() or jobs.last()


def _confirm_deletion(request: StaffRequest) -> HttpResponse:
    form = DeletionForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            retention.confirm(study=request.study, by=request.user, **form.cleaned_data)
            return redirect(_deletion(request.study) or request.path)
    return render(
        request, "studies/closing.html", {"deletion": form, "smallest_cell": SMALLEST_CELL}
    )
