"""Define the forms for the first administrator and for a new study."""

import re
from operator import itemgetter
from pathlib import Path
from typing import Any

from django import forms
from django.conf import global_settings
from django.contrib.auth.password_validation import validate_password
from django.core.validators import RegexValidator
from django.utils.text import slugify

from civiq import presets
from studies.accounts import staff
from studies.forms import NamesForm
from studies.study_settings import LONGEST_NAME
from tabular.errors import InputError

OWN = "own"
LARGEST_PRESET = 1_000_000  # bytes


class AdministratorForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True}),
        validators=[
            RegexValidator("@", "Choose a name without @.", inverse_match=True),
            staff.validate_username,
        ],
        help_text="One word, such as your first name. You can add an email address later.",
    )
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 12 characters.",
    )
    again = forms.CharField(
        label="The password again",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if self.cleaned_data.get("password", again) != again:
            raise forms.ValidationError("The two passwords differ.")
        return again


class StudyForm(forms.Form):
    slug = forms.CharField(
        label="Short name",
        max_length=50,
        help_text="For the survey’s address: small letters, digits and dashes. Such as: harbour",
    )

    def clean_slug(self) -> str:
        slug = str(self.cleaned_data["slug"]).lower()
        if (tidy := slugify(slug).replace("_", "-")) and not re.fullmatch("[a-z0-9-]+", slug):
            raise forms.ValidationError(f"Use only small letters, digits and dashes. Try {tidy}.")
        return slug

    def preset(self) -> presets.Preset:
        raise NotImplementedError


class BlankForm(StudyForm, NamesForm):
    field_order = ["name", "slug"]

    language = forms.ChoiceField(
        choices=sorted(global_settings.LANGUAGES, key=itemgetter(1)),
        initial="en",
        help_text="Of the items and the survey. You can add translations later.",
    )
    screener = forms.CharField(
        label="Screener question",
        max_length=200,
        help_text="In that language. Only those who say yes take part. "
        "Such as: Are you an adult who lives in Harbour Town?",
    )

    def preset(self) -> presets.Preset:
        said = {name: each for name, each in self.cleaned_data.items() if name != "slug"}
        return presets.Preset(**said | {"screener": [said["screener"]]})


class PresetForm(StudyForm):
    field_order = ["source", "file", "name", "slug"]

    name = forms.CharField(
        max_length=LONGEST_NAME,
        required=False,
        help_text="Respondents and the public see this. Left blank, it is the preset’s name, with "
        "the short name added if another study has it.",
    )
    source = forms.ChoiceField(label="Preset", widget=forms.RadioSelect)
    file = forms.FileField(
        label="Your own file", required=False, help_text="TOML, as in the manual."
    )

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        known = {name: presets.load(name).community for name in presets.names()}
        source = self.fields["source"]
        assert isinstance(source, forms.ChoiceField)
        source.choices, source.initial = {**known, OWN: "A file of your own"}, next(iter(known))

    def preset(self) -> presets.Preset:
        source, file = self.cleaned_data["source"], self.cleaned_data["file"]
        if (source == OWN) != bool(file):
            raise InputError("To start from a file, choose both that option and the file.")
        if not file:
            return presets.load(source)
        if file.size > LARGEST_PRESET:
            raise InputError(f"{file.name} is over 1 MB, so it is no preset.")
        return presets.read(Path(file.temporary_file_path()), file.name)
