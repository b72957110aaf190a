"""One's own account: the email address, beside the password."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from studies import account
from studies.access import StaffRequest, outside_studies
from studies.models import User
from studies.sign_in import ChangePassword


class EmailForm(forms.Form):
    email = forms.EmailField(
        label="Email address",
        max_length=254,
        required=False,
        help_text="Leave it empty to get no mail.",
        widget=forms.EmailInput({"autocomplete": "email"}),
    )


class Account(ChangePassword):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        user = self.request.user
        if isinstance(user, User) and account.is_staff(user):
            context["email_form"] = EmailForm(initial={"email": user.email})
        return super().get_context_data(**context)


@outside_studies
@login_required
@require_POST
def set_email(request: StaffRequest) -> HttpResponse:
    form = EmailForm(request.POST)
    if not form.is_valid():
        context = {"email_form": form, "form": PasswordChangeForm(request.user)}
        return render(request, "studies/password.html", context)
    email = form.cleaned_data["email"]
    account.set_email(email=email, by=request.user)
    messages.success(
        request, f"Your mail now goes to {email}." if email else "You get no mail now."
    )
    return redirect("password")
