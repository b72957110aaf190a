"""The forms on which a lead adds people and chooses their roles."""

from typing import Any

from django import forms

from studies.accounts import account_mail, staff
from studies.accounts.addresses import AddressField
from studies.accounts.roles import DUTIES
from studies.models import Role


class RoleBoxes(forms.CheckboxSelectMultiple):
    """A box for each role, with what the role does beside it."""

    option_template_name = "studies/accounts/role_box.html"

    def create_option(self, name: str, value: Any, *more: Any, **named: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *more, **named)
        option["duty"] = DUTIES[Role(value)]
        option["attrs"]["aria-describedby"] = f"{option['attrs']['id']}_duty"
        return option


class RolesField(forms.TypedMultipleChoiceField):
    def __init__(self, **more: Any) -> None:
        super().__init__(
            choices=Role.choices,
            coerce=Role,
            widget=RoleBoxes,
            error_messages={"required": "Choose at least one role."},
            **more,
        )


class RolesForm(forms.Form):
    roles = RolesField(required=False)


class AddStaffForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        help_text="The name with which they sign in: one word, such as ada.lee.",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )
    email = AddressField(
        is_own=False,
        required=False,
        help_text="With one, they can reset a forgotten password themselves.",
    )
    roles = RolesField()

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        if not account_mail.has_server():
            self.fields[
                "email"
            ].help_text = "Nothing is sent to it until the site has a mail server."

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if "@" not in name:  # An address may stand for an account that exists.
            staff.validate_username(name)
        return name


class WelcomeAgainForm(forms.Form):
    email = AddressField(is_own=False, required=False)
