"""The pages on which an applicant, or an administrator for them, deletes an account."""

from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from governance.applications import deletion
from governance.applications.account_forms import AccountNameForm, OwnPasswordForm
from governance.applications.account_views import account_page
from studies.access import AccountRequest, administrator_page
from studies.models import User
from studies.pages import refusals_on


@account_page
def delete_own(request: AccountRequest) -> HttpResponse:
    return _confirm(request, request.user)


@administrator_page
def find_account(request: AccountRequest) -> HttpResponse:
    form = AccountNameForm(request.POST or None)
    if form.is_valid():
        return redirect("delete-account", form.cleaned_data["account"].pk)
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
