"""A new member of staff's first link, and the page at which they choose a password."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import HttpResponse

from studies import audit
from studies.accounts import account_mail, addresses, password_links
from studies.accounts.roles import in_words
from studies.models import Study, User
from studies.pages import refusals_as_messages


def mail_link(user: User, study: Study) -> None:
    """Mail a welcome link to the address that the lead gave, if they gave one."""
    if not user.unconfirmed_email:
        return
    path = password_links.path_for(user, "welcome-by-mail", password_links.MAILED_WELCOMES)
    account_mail.send(
        user.unconfirmed_email, "welcome", listed_in=study, study=study, person=user, path=path
    )


class WelcomeForm(SetPasswordForm):
    email = addresses.AddressField(
        required=False,
        help_text="With one, you can reset a forgotten password yourself, and you hear of "
        "decisions that wait for you. The study’s leads can see it.",
    )
    field_order = ["email"]

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        if not account_mail.has_server():
            self.fields["email"].help_text = (
                "This site sends no mail yet, so if you forget your password, ask the study’s "
                "lead. The study’s leads can see your address."
            )


class Welcome(password_links.ChoosePassword):
    """The page behind a link that a lead or a command passed on."""

    form_class = WelcomeForm
    extra_context = {"is_new": True, "is_invited": True}
    user: User | None

    def get_user(self, uidb64: str) -> Any:
        """Take no account that has a password: a reset also revokes its tokens, and is audited."""
        user = super().get_user(uidb64)
        return None if user is None or user.has_usable_password() else user

    def get_context_data(self, **named: Any) -> dict[str, Any]:
        """Say which study the link is for, and in which roles."""
        held: dict[Study, list[str]] = {}
        if self.validlink and self.user:
            for membership in self.user.memberships.select_related("study").order_by("study"):
                held.setdefault(membership.study, []).append(membership.role)
        places = [(study.name, in_words(roles)) for study, roles in held.items()]
        return super().get_context_data(**named) | {"places": places}

    def get_initial(self) -> dict[str, Any]:
        return {"email": self.user.email or self.user.unconfirmed_email} if self.user else {}

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        user, email = form.user, form.cleaned_data["email"]
        if self.proves(email, user) and not addresses.holders(email, but=user):
            user.email = email
            audit.record_of_staff("account.address_confirmed", user, by=user, address=email)
        user.unconfirmed_email = ""
        response = super().form_valid(form)
        audit.record_of_staff("account.password_chosen", user, by=user)
        if email and email != user.email:
            with refusals_as_messages(self.request):
                addresses.ask_to_confirm(email=email, by=user)
                messages.info(self.request, _how_to_confirm(email))
        return response

    def proves(self, email: str, user: User) -> bool:
        """Tell whether opening this link shows that its reader gets this address's mail."""
        return False


class WelcomeByMail(Welcome):
    """The page behind a link that went to the invited address."""

    token_generator = password_links.MAILED_WELCOMES

    def proves(self, email: str, user: User) -> bool:
        return bool(email) and email == user.unconfirmed_email


def _how_to_confirm(email: str) -> str:
    if account_mail.has_server():
        return f"To confirm {email}, open the link that we have just mailed to it."
    return (
        f"Your password is saved, and you can start. {email} is not confirmed yet: this site has "
        "no mail server, so whoever runs it would have to pass you the link."
    )
