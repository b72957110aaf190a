"""The page on which someone accepts or declines the roles that are offered to them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from studies.access import AccountRequest, outside_studies
from studies.accounts import invitations
from studies.accounts.roles import DUTIES
from studies.pages import refusals_as_messages


@outside_studies
@login_required
def invitation_list(request: AccountRequest) -> HttpResponse:
    waiting = request.user.invitations.select_related("study", "invited_by").order_by("pk")
    onward = request.GET.get("next", "")
    if onward in ("", "/") or not url_has_allowed_host_and_scheme(onward, None):
        onward = f"{reverse('front')}?later"
    context = {
        "invitations": [(each, {role: DUTIES[role] for role in each.offered}) for each in waiting],
        "onward": onward,
    }
    return render(request, "studies/accounts/invitations.html", context)


@outside_studies
@login_required
@require_POST
def answer(request: AccountRequest, invitation_id: int) -> HttpResponse:
    invitation = request.user.invitations.filter(pk=invitation_id).first()
    if invitation is None:
        messages.info(request, "That invitation was answered, changed or cancelled meanwhile.")
        return redirect("front")
    accepts = "accept" in request.POST
    with refusals_as_messages(request):
        invitations.answer(invitation=invitation, accepts=accepts, by=request.user)
        if accepts:
            messages.success(request, f"You have joined {invitation.study}.")
            return redirect(invitation.study)
        messages.success(request, f"You have declined to join {invitation.study}.")
    return redirect("front")
