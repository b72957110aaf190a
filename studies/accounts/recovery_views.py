"""The pages on which a recovery link is made, and the page behind it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from studies import site_address
from studies.access import AccountRequest, administrator_page, outside_studies
from studies.accounts import account_mail, recovery, tokens
from studies.accounts.recovery import Case, Lost
from studies.accounts.second_factor import devices
from studies.errors import Refused
from studies.models import Study, User
from studies.pages import refusals_as_messages, refusals_on


class PasswordForm(forms.Form):
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )


def offers(person: User, study: Study | None, helper: User) -> dict[str, Any]:
    """Return what the template `studies/accounts/locked_out.html` needs."""
    losable = [Lost.PASSWORD, *([Lost.SECOND_FACTOR] if devices.is_on(person) else [])]
    return {
        "cases": [Case(lost, person, study, helper) for lost in losable],
        "has_mail_server": account_mail.has_server(),
    }


def link_to_copy(request: HttpRequest, path: str) -> dict[str, Any]:
    """Return what the template `studies/accounts/link_to_copy.html` needs."""
    site = site_address.site_of(request)
    return {
        "link": site + path,
        "is_loopback": site_address.is_loopback(site),
        "has_mail_server": account_mail.has_server(),
    }


def start(request: AccountRequest, person: User, study: Study | None, back: str) -> HttpResponse:
    """Make the link that a button asked for, and show it or say where it went."""
    if request.POST.get("lost") not in list(Lost):
        raise Http404
    lost = Lost(request.POST["lost"])
    with refusals_as_messages(request):
        if path := recovery.start(lost=lost, user=person, study=study, by=request.user):
            context = {"person": person, "lost": lost, "back": back, **link_to_copy(request, path)}
            return render(request, "studies/accounts/link.html", context)
        if account_mail.has_server():
            messages.success(request, f"A link is on its way to {person}. It works for three days.")
        else:
            messages.info(
                request,
                f"The link for {person} was saved on this site’s computer, since it has no mail "
                "server. Ask whoever runs the site to pass it on.",
            )
    return redirect(back)


@administrator_page
def help_account(request: AccountRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id, is_active=True)
    if request.method == "POST":
        return start(request, person, None, request.path)
    context = {"person": person, **offers(person, None, request.user)}
    return render(request, "studies/accounts/account.html", context)


@outside_studies
@never_cache
def recover(request: HttpRequest, token: str) -> HttpResponse:
    try:
        case = recovery.read(token)
    except Refused:
        return render(request, "studies/accounts/recover.html", status=410)
    sent, is_password = request.POST or None, case.lost is Lost.PASSWORD
    form = SetPasswordForm(case.user, sent) if is_password else PasswordForm(sent)
    if form.is_valid():
        with refusals_on(form):
            password = form.cleaned_data["new_password1" if is_password else "password"]
            login(request, recovery.finish(token=token, password=password))
            if is_password:
                messages.success(request, "Your new password is saved.")
                return redirect("front")
            messages.success(request, "Your old phone and spare codes no longer count.")
            return redirect("second-factor")
    context = {"case": case, "form": form, "has_tokens": tokens.live(case.user).exists()}
    return render(request, "studies/accounts/recover.html", context)
