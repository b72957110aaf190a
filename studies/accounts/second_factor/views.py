"""The pages for giving a code, setting up an app, and requiring one in a study."""

from base64 import b32encode
from textwrap import wrap

import django_otp
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from studies import access
from studies.access import AccountRequest, StaffRequest, outside_studies, staff_page
from studies.accounts.second_factor import devices
from studies.pages import refusals_on
from studies.qr import qr_code


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=20,
        widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none"}),
    )


@outside_studies
@login_required
def give_code(request: AccountRequest) -> HttpResponse:
    if request.user.is_verified() or not devices.is_on(request.user):
        return redirect(_way_on(request))
    form = CodeForm(request.POST or None)
    form.fields["code"].widget.attrs["autofocus"] = True
    if form.is_valid():
        with refusals_on(form):
            device = devices.check(request, request.user, form.cleaned_data["code"])
            django_otp.login(request, device)
            request.session.cycle_key()
            return redirect(_way_on(request))
    return render(request, "studies/second_factor/code.html", {"form": form})


@outside_studies
@login_required
def settings(request: AccountRequest) -> HttpResponse:
    user, form = request.user, CodeForm(request.POST or None)
    needed_by = devices.studies_that_require(user)
    context = {"form": form, "needed_by": needed_by, "way_on": _way_on(request)}
    if form.is_valid() and "off" in request.POST:
        with refusals_on(form):
            devices.check(request, user, form.cleaned_data["code"])
            devices.turn_off(user=user, by=user)
            messages.success(request, "Two-factor sign-in is off.")
            return redirect("second-factor")
    elif form.is_valid() and not devices.is_on(user):
        with refusals_on(form):
            app, codes = devices.turn_on(code=form.cleaned_data["code"], by=user)
            django_otp.login(request, app)
            request.session.cycle_key()
            return render(request, "studies/second_factor/spare.html", context | {"codes": codes})
    if devices.is_on(user):
        context["left"] = devices.spare_codes_left(user)
        return render(request, "studies/second_factor/on.html", context)
    new = devices.pending(user)
    context["qr"] = qr_code(new.config_url, label="The code to scan with your app")
    context["key"] = " ".join(wrap(b32encode(new.bin_key).decode(), 4))
    return render(request, "studies/second_factor/set_up.html", context)


@staff_page(access.MANAGE_STAFF)
@require_POST
def require(request: StaffRequest) -> HttpResponse:
    devices.require(study=request.study, is_required="on" in request.POST, by=request.user)
    return redirect("staff", request.study.slug)


def _way_on(request: HttpRequest) -> str:
    wanted = request.GET.get("next", "")
    return wanted if wanted[:1] == "/" and url_has_allowed_host_and_scheme(wanted, None) else "/"
