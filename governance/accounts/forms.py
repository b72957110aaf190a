"""The forms for an address and a password."""

from typing import Any

from django import forms

from studies.accounts import staff
from studies.accounts.addresses import AddressField
from studies.accounts.recovery_views import PasswordForm
from studies.models import User


class AddressForm(forms.Form):
    email = AddressField()


class OwnPasswordForm(PasswordForm):
    """A form that asks for the password again, where a forgotten session must not suffice."""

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
