"""The look of every form, and the form for a study's names."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from studies import time_zones


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class LinesField(forms.CharField):
    """Text of several lines. Browsers send a line break as two characters; it is stored as one."""

    def __init__(self, *, rows: int, **more: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **more)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class NamesForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="Respondents and the public see this.")
    community = forms.CharField(max_length=200, help_text="Such as: Adults in Harbour Town")
    persona = forms.CharField(
        label="One member",
        max_length=200,
        help_text="In English: a model is told “Answer as …”. Such as: an adult in Harbour Town",
    )
    time_zone = forms.ChoiceField(
        choices=lambda: [("", "Choose one"), *time_zones.choices()],
        help_text="The study’s days end at midnight there, such as the last of its ethics "
        "approval. If its events span several zones, choose the westernmost.",
    )
