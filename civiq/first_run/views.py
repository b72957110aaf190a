"""Serve the pages that make the first administrator and start a study."""

from typing import Any

from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare

from civiq.first_run import first_administrator
from studies.access import AccountRequest, administrator_page, outside_studies
from studies.pages import refusals_on


@outside_studies
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    """Make the first administrator, for whoever has the link's token."""
    from civiq.first_run.forms import AdministratorForm  # The survey's process needs no presets.

    if not constant_time_compare(token, first_administrator.token()):
        raise Http404
    if not first_administrator.is_wanted():
        return redirect("sign-in")
    form = AdministratorForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            chosen = {name: form.cleaned_data[name] for name in ("username", "password")}
            login(request, first_administrator.create(**chosen))
            return redirect("new-study")
    return render(request, "civiq/set_up.html", {"form": form})


@administrator_page
def new_study(request: AccountRequest) -> HttpResponse:
    from civiq.first_run.forms import BlankForm, PresetForm
    from civiq.presets.apply import found_study

    sent: dict[str, Any] = {"data": request.POST, "files": request.FILES}
    forms = {
        name: kind(prefix=name, **(sent if name in request.POST else {}))
        for name, kind in (("blank", BlankForm), ("preset", PresetForm))
    }
    for form in forms.values():
        if form.is_valid():
            with refusals_on(form):
                study, _ = found_study(
                    slug=form.cleaned_data["slug"],
                    name=form.cleaned_data["name"],
                    preset=form.preset(),
                    lead=request.user.username,
                    by=request.user,
                )
                return redirect(study)
    return render(request, "civiq/new_study.html", forms)
