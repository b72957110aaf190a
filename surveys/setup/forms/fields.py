"""Define fields and behaviour that several set-up forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from django import forms

from studies.pages import refusals_on
from surveys.setup.stale_forms import Stale


class DayField(forms.DateField):
    """Take a day from a date picker.

    It takes no 03/04/2026, which is a different day in different countries.
    """

    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    input_formats = ["%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"]
    default_error_messages = {"invalid": "Give the date as year-month-day, such as 2026-04-30."}


class SentenceField(forms.CharField):
    """Take one line of text, in a box tall enough to read it all."""

    def __init__(self, *, rows: int = 2, **more: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **more)

    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


class SeenForm(forms.Form):
    """Carry a mark of what was stored when the form was opened."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Show a refusal. After a stale save, what was typed stays and can be saved again."""
        with refusals_on(self):
            try:
                yield
            except Stale as stale:
                data: Any = copy(self.data)  # A copy of what was posted can be changed.
                data["seen"] = stale.seen
                self.data = data
                raise
