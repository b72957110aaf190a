"""Define the form that chooses a model to check a story."""

from typing import Any

from django import forms

from llms.models import endpoints_in_use
from studies.models import Study


class CheckForm(forms.Form):
    nonce = forms.UUIDField()

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.fields["endpoint"] = forms.ModelChoiceField(endpoints_in_use(study))
