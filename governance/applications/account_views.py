"""Signing up, a forgotten password and one's address."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme

from governance.applications import accounts, pacing
from governance.applications.account_forms import AddressForm, OwnAddressForm
from studies.access import AccountRequest, outside_studies
from studies.accounts import tokens
from studies.errors import Refused
from studies.mail import folder
from studies.models import User
from studies.pages import refusals_on

LONGEST_ONWARD = 200


def account_page(view: Callable[..., HttpResponseBase]) -> Any:
    """For anyone who is signed in. The view looks rows up among that person's own."""
    return outside_studies(login_required(view))


@outside_studies
def ask_for_link(request: HttpRequest, has_forgotten: bool = False) -> HttpResponse:
    form = AddressForm(request.POST or None)
    onward = request.GET.get("next", "")
    if len(onward) > LONGEST_ONWARD or not url_has_allowed_host_and_scheme(onward, None):
        onward = ""
    if form.is_valid():
        with refusals_on(form):
            if not accounts.send_own_link(email=form.cleaned_data["email"], request=request):
                pacing.slow_visitor(request)
                accounts.send_link(email=form.cleaned_data["email"], onward=onward)
            return redirect("link-sent")
    context = {"form": form, "has_forgotten": has_forgotten}
    return render(request, "governance/applications/ask_for_link.html", context)


@outside_studies
def link_sent(request: HttpRequest) -> HttpResponse:
    context = {"has_no_server": folder.folder_in_use()}
    return render(request, "governance/applications/link_sent.html", context)


@outside_studies
def finish_sign_up(request: HttpRequest, token: str) -> HttpResponse:
    try:
        email, onward = accounts.read_sign_up(token)
        form = SetPasswordForm(User(username=email), request.POST or None)
        if form.is_valid():
            password = form.cleaned_data["new_password1"]
            login(request, accounts.sign_up(token=token, password=password))
            messages.success(request, "Your address is confirmed, and your account is ready.")
            return redirect(onward if onward.startswith("/") else "account")
    except Refused:
        return render(request, "governance/applications/choose_password.html", status=410)
    context = {"form": form, "validlink": True, "is_new": True}
    return render(request, "governance/applications/choose_password.html", context)


class ResetPassword(PasswordResetConfirmView):
    template_name = "governance/applications/choose_password.html"
    success_url = reverse_lazy("front")
    post_reset_login = True

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        # Whoever had the old password may have made a token with it.
        tokens.revoke_all(by=form.user)
        accounts.record("account.password_reset", by=form.user)
        return super().form_valid(form)


@account_page
def address(request: AccountRequest) -> HttpResponse:
    form = OwnAddressForm(request.user, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            pacing.slow_visitor(request)
            accounts.ask_to_confirm(email=form.cleaned_data["email"], by=request.user)
            return redirect("link-sent")
    return render(request, "governance/applications/address.html", {"form": form})


@account_page
def confirm_address(request: AccountRequest, token: str) -> HttpResponse:
    """It takes a click, since mail scanners open links."""
    try:
        email = accounts.read_address(token, request.user)
        if request.method == "POST":
            accounts.confirm_address(token=token, by=request.user)
            messages.success(request, f"Your address is now {email}.")
            return redirect("account")
    except Refused:
        return render(request, "governance/applications/confirm_address.html", status=410)
    return render(request, "governance/applications/confirm_address.html", {"email": email})
