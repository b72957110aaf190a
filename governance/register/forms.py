"""Define the forms for reporting misuse and for acting on a report."""

from typing import Any

from django import forms

from governance import public_forms
from governance.applications.forms import LONGEST
from governance.grants.models import Grant
from studies.forms import LinesField
from studies.models import Study
from surveys.language.reader import Reader


class UseField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.submission.title} ({obj.submission.affiliation})"


class MisuseForm(forms.Form):
    text = LinesField(rows=6, max_length=LONGEST)
    grant = UseField(Grant.objects.none(), required=False)
    evidence = LinesField(rows=2, max_length=LONGEST, required=False)
    contact = forms.CharField(max_length=200, required=False)

    def __init__(self, study: Study, data: Any, *, initial: dict[str, Any], reader: Reader) -> None:
        super().__init__(data, initial=initial)
        public_forms.word(self, "access.misuse", reader)
        self.fields["grant"].empty_label = reader.say("access.misuse_unknown")  # type: ignore[attr-defined]
        grants = study.grants.select_related("submission").order_by("submission__title")
        self.fields["grant"].queryset = grants  # type: ignore[attr-defined]


class ActionForm(forms.Form):
    text = LinesField(label="What you did", rows=4, max_length=LONGEST)
    closes = forms.BooleanField(label="This closes the report", required=False)
