"""The pages for signing up, a forgotten password, one's address, and deleting an account."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from governance import rate_limits
from governance.accounts import deletion, services
from governance.accounts.forms import AccountNameForm, AddressForm, OwnAddressForm, OwnPasswordForm
from studies import audit
from studies.access import AccountRequest, administrator_page, outside_studies
from studies.accounts import account_mail, addresses, tokens
from studies.accounts.password_links import ChoosePassword
from studies.errors import Refused
from studies.models import User
from studies.pages import refusals_on

LONGEST_ONWARD = 200


def account_page(view: Callable[..., HttpResponseBase]) -> Any:
    """Open a view to anyone who is signed in. It must look only among that person's own rows."""
    return outside_studies(login_required(view))


@outside_studies
def ask_for_link(request: HttpRequest, has_forgotten: bool = False) -> HttpResponse:
    form = AddressForm(request.POST or None)
    onward = request.GET.get("next", "")
    if len(onward) > LONGEST_ONWARD or not url_has_allowed_host_and_scheme(onward, None):
        onward = ""
    if form.is_valid():
        with refusals_on(form):
            if not services.send_own_link(email=form.cleaned_data["email"], request=request):
                rate_limits.slow_visitor(request)
                services.send_link(
                    email=form.cleaned_data["email"], may_sign_up=not has_forgotten, onward=onward
                )
            return redirect("link-sent")
    if has_forgotten:
        context = {"form": form, "has_mail_server": account_mail.has_server()}
        return render(request, "studies/accounts/forgotten.html", context)
    return render(request, "governance/applications/ask_for_link.html", {"form": form})


@outside_studies
def link_sent(request: HttpRequest) -> HttpResponse:
    context = {"has_no_server": not account_mail.has_server()}
    return render(request, "governance/applications/link_sent.html", context)


@outside_studies
def finish_sign_up(request: HttpRequest, token: str) -> HttpResponse:
    try:
        email, onward = services.read_sign_up(token)
        form = SetPasswordForm(User(username=email), request.POST or None)
        if form.is_valid():
            password = form.cleaned_data["new_password1"]
            login(request, services.sign_up(token=token, password=password))
            messages.success(request, "Your address is confirmed, and your account is ready.")
            return redirect(onward if onward.startswith("/") else "account")
    except Refused:
        return render(request, ChoosePassword.template_name, status=410)
    context = {"form": form, "validlink": True, "is_new": True}
    return render(request, ChoosePassword.template_name, context)


class ResetPassword(ChoosePassword):
    """The page for a forgotten password."""

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        # Whoever had the old password may have made a token with it.
        tokens.revoke_all(by=form.user)
        audit.record_of_account("account.password_reset", by=form.user)
        return super().form_valid(form)


@account_page
def address(request: AccountRequest) -> HttpResponse:
    form = OwnAddressForm(request.user, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            rate_limits.slow_visitor(request)
            addresses.ask_to_confirm(email=form.cleaned_data["email"], by=request.user)
            return redirect("link-sent")
    return render(request, "governance/applications/address.html", {"form": form})


@account_page
def confirm_address(request: AccountRequest, token: str) -> HttpResponse:
    """Confirm a new address. It takes a click, since mail scanners open links."""
    try:
        email = addresses.read_address(token, request.user)
        if request.method == "POST":
            services.confirm_address(token=token, by=request.user)
            messages.success(request, f"Your address is now {email}.")
            return redirect("front" if request.user.memberships.exists() else "account")
    except Refused:
        return render(request, "governance/applications/confirm_address.html", status=410)
    context = {"email": email, "has_second": addresses.holders(email, but=request.user).exists()}
    return render(request, "governance/applications/confirm_address.html", context)


@account_page
def delete_own(request: AccountRequest) -> HttpResponse:
    return _confirm(request, request.user)


@administrator_page
def find_account(request: AccountRequest) -> HttpResponse:
    form = AccountNameForm(request.POST or None)
    if form.is_valid():
        return redirect("help-account", form.cleaned_data["account"].pk)
    return render(request, "governance/applications/find_account.html", {"form": form})


@administrator_page
def delete_other(request: AccountRequest, user_id: int) -> HttpResponse:
    account = get_object_or_404(User, pk=user_id)
    if not account.is_active:
        messages.info(request, "That account is deleted already.")
        return redirect("find-account")
    return _confirm(request, account)


def _confirm(request: AccountRequest, account: User) -> HttpResponse:
    is_own, form = account == request.user, OwnPasswordForm(request.user, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            deletion.delete_account(user=account, by=request.user)
            if is_own:
                logout(request)
            messages.success(request, f"{'Your' if is_own else 'The'} account is deleted.")
            return redirect("sign-in" if is_own else "find-account")
    context = {
        "account": account,
        "is_own": is_own,
        "form": form,
        "obstacle": deletion.obstacle_to(account),
        "remains": deletion.remains_of(account),
    }
    return render(request, "governance/applications/delete_account.html", context)
