"""Sign-in and passwords: Django's own views, in the site's frame."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.contrib.messages.views import SuccessMessageMixin
from django.forms import TextInput, ValidationError
from django.http import HttpResponse
from django.urls import reverse, reverse_lazy
from django.utils.html import format_html
from django.utils.http import urlencode

from studies import ratelimit
from studies.accounts import account_mail, known_browsers, staff
from studies.models import User
from studies.ratelimit import Pace

TRIES = Pace("sign-in", burst=10, every=timedelta(minutes=1))
OWN_TRIES = Pace("sign-in from a known browser", burst=10, every=timedelta(minutes=1))


class SignInForm(AuthenticationForm):
    username = UsernameField(
        label="Username or email address", widget=TextInput({"autofocus": True})
    )
    account: User | None = None
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not go together. Check both, and try again.",
    }

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        self.account = staff.account_named(typed)
        return self.account.username if self.account else typed

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        secret = self.account and known_browsers.password_of(self.account)
        mark = secret and known_browsers.mark_for(self.request, secret)
        if not (mark and OWN_TRIES.allows(mark)):
            return self._try_as_stranger()
        cleaned = super().clean()
        if self.get_user():
            OWN_TRIES.refill(mark)
        return cleaned

    def _try_as_stranger(self) -> dict[str, Any]:
        """Check the password within the allowances that all unknown browsers share."""
        assert self.request is not None
        guesser = f"sign-in {self.request.META['REMOTE_ADDR']}"
        if ratelimit.must_wait(guesser):
            raise ValidationError(
                "Too many wrong passwords came from your network. Wait a few seconds."
            )
        # For a name that is no account's too, so that this tells nobody which are.
        if not TRIES.allows(name := self.cleaned_data.get("username", "").casefold()):
            raise ValidationError(
                "This account has had many wrong passwords. Wait a minute, "
                "or use a browser in which you have signed in before."
            )
        try:
            cleaned = super().clean()
        except ValidationError:
            ratelimit.record_failure(guesser)
            raise
        if self.get_user():
            TRIES.refill(name)
        return cleaned


class SignIn(views.LoginView):
    form_class = SignInForm
    template_name = "studies/sign_in.html"
    redirect_authenticated_user = True

    def form_valid(self, form: Any) -> HttpResponse:
        user = form.get_user()
        if not user.email and account_mail.has_server():
            advice = format_html(
                "Your account has no confirmed email address, so you could not reset a forgotten "
                'password. <a href="{}">Add your address</a>.',
                reverse("address"),
            )
            messages.info(self.request, advice)
        return super().form_valid(form)

    def get_success_url(self) -> str:
        """Lead past any invitation that waits, even on the way to another page."""
        onward, user = self.get_redirect_url(), self.request.user
        waiting = reverse("invitations")
        if onward and onward != waiting and isinstance(user, User) and user.invitations.exists():
            return f"{waiting}?{urlencode({'next': onward})}"
        return super().get_success_url()


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "studies/password.html"
    success_url = reverse_lazy("front")
    success_message = "Your password is changed."
