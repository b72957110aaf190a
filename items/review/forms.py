"""Define the forms for the notes that go with a decision."""

from collections.abc import Mapping
from typing import Any

from django import forms

from items.kinds.base import Kind
from items.review.decisions import Notes
from items.review.models import Review
from studies.forms import LinesField

MAX_COMMENT_LENGTH = 2_000
# An item that was on screen for longer was left there, not read.
LONGEST_READING = 15 * 60


class NotesForm(forms.Form):
    comment = LinesField(rows=2, required=False, max_length=MAX_COMMENT_LENGTH)
    seconds = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)

    def __init__(self, data: Mapping[str, Any] | None, *, kind: Kind, **more: Any) -> None:
        super().__init__(data, **more)
        self.fields["faults"] = forms.MultipleChoiceField(
            choices=[(check.label, check.label) for check in kind.checklist], required=False
        )

    def notes(self) -> Notes:
        seconds = self.cleaned_data["seconds"]
        return Notes(
            comment=self.cleaned_data["comment"],
            faults=tuple(self.cleaned_data["faults"]),
            seconds=seconds if seconds is not None and seconds <= LONGEST_READING else None,
        )


class SettleForm(forms.Form):
    decision = forms.TypedChoiceField(choices=Review.Decision.choices, coerce=Review.Decision)
    comment = LinesField(rows=2, max_length=MAX_COMMENT_LENGTH)
