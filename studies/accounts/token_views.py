"""The page on which anyone with an account makes and revokes API tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies.access import AccountRequest, outside_studies
from studies.accounts import tokens
from studies.accounts.second_factor import devices
from studies.pages import refusals_on


class TokenForm(forms.Form):
    name = forms.CharField(label="Name of a new token", max_length=60)


@outside_studies
@login_required
def token_list(request: AccountRequest) -> HttpResponse:
    """List an account's tokens, and make a new one.

    A new token is shown in the answer to its form, and so is stored nowhere.
    """
    user, form, secret = request.user, TokenForm(request.POST or None), ""
    if form.is_valid():
        with refusals_on(form):
            name = form.cleaned_data["name"]
            secret = tokens.create(name=name, has_second_factor=user.is_verified(), by=user)
            form = TokenForm()
    context = {
        "tokens": tokens.live(user),
        "form": form,
        "secret": secret,
        "needs_second_factor": devices.studies_that_require(user).exists(),
    }
    return render(request, "studies/tokens.html", context)


@outside_studies
@login_required
@require_POST
def revoke(request: AccountRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(request.user.api_tokens, pk=token_id)
    tokens.revoke(token=token, by=request.user)
    messages.success(request, f"The token “{token}” no longer works.")
    return redirect("tokens")
