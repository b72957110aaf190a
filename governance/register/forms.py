"""Define the forms for reporting misuse and for acting on a report."""

from typing import Any

from django import forms

from governance.applications.forms import LONGEST
from governance.grants.models import Grant
from studies.forms import LinesField
from studies.models import Study


class UseField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.submission.title} ({obj.submission.affiliation})"


class MisuseForm(forms.Form):
    text = LinesField(label="What happened?", rows=6, max_length=LONGEST)
    grant = UseField(
        Grant.objects.none(),
        label="Is it one of the approved uses?",
        required=False,
        empty_label="No, or I don’t know",
    )
    evidence = LinesField(
        label="Where can we see it?",
        rows=2,
        max_length=LONGEST,
        required=False,
        help_text="Optional: links, a product’s name, a paper.",
    )
    contact = forms.CharField(
        label="How can we reach you?",
        max_length=200,
        required=False,
        help_text="Leave it empty to stay anonymous.",
    )

    def __init__(self, study: Study, data: Any, *, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        grants = study.grants.select_related("submission").order_by("submission__title")
        self.fields["grant"].queryset = grants  # type: ignore[attr-defined]


class ActionForm(forms.Form):
    text = LinesField(label="What you did", rows=4, max_length=LONGEST)
    closes = forms.BooleanField(label="This closes the report", required=False)
