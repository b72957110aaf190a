"""The forms for an address and a password."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator

from studies.accounts import staff
from studies.models import User


class AddressForm(forms.Form):
    # ASCII only: a database may fold a look-alike letter into that of somebody else's address.
    email = forms.EmailField(
        label="Email address",
        max_length=150,
        validators=[
            RegexValidator(r"^[!-~]+$", "Use an address without accents or other scripts.")
        ],
        widget=forms.EmailInput({"autocomplete": "email"}),
    )

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()


class OwnPasswordForm(forms.Form):
    """A form that asks for the password again, where a forgotten session must not suffice."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class OwnAddressForm(OwnPasswordForm, AddressForm):
    """The form for a new address.

    It takes the password too, since whoever sets the address can reset it.
    """


class AccountNameForm(forms.Form):
    account = forms.CharField(label="Its email address or username", max_length=150)

    def clean_account(self) -> User:
        if account := staff.account_named(self.cleaned_data["account"]):
            return account
        raise forms.ValidationError("No account has that address or name. Check the spelling.")
