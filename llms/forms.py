"""Define the form that adds or changes an endpoint."""

import re
from typing import Any

from django import forms

from llms.chat import Endpoint
from llms.endpoints import SETTINGS
from llms.errors import ModelError
from llms.models import StoredEndpoint
from studies.models import Study


def _price(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=10_000, initial=0, required=False)


class StudiesField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, study: Any) -> str:
        """Add the short name, since a lead can give their study the name of another."""
        return f"{study} ({study.slug})"


class EndpointForm(forms.ModelForm):
    concurrency = forms.IntegerField(
        label="Requests at a time", min_value=1, max_value=256, initial=4
    )
    input_price = _price("US dollars for a million tokens sent")
    output_price = _price("US dollars for a million tokens back")
    studies = StudiesField(
        Study.objects.order_by("name"),
        label="Studies that may use it",
        help_text="Their staff can send it sources and items, and spend its key.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    class Meta:
        model = StoredEndpoint
        fields = (*SETTINGS, "studies")
        help_texts = {
            "name": "What editors choose it by.",
            "base_url": "Any OpenAI-compatible server, such as http://localhost:8000/v1. For Azure,"
            " paste the deployment’s whole address, with its api-version.",
            "model": "As the server spells it.",
            "api_key_env": "Its name, such as OPENAI_API_KEY, and never the key. Blank for none.",
        }
        error_messages = {"name": {"unique": "Another endpoint has this name."}}

    def clean_base_url(self) -> str:
        url = self.cleaned_data["base_url"].rstrip("/").removesuffix("/chat/completions")
        try:
            Endpoint(url, "")
        except ModelError as error:
            if "@" in url or "?" in url:
                self._forget("base_url")
            raise forms.ValidationError(str(error)) from None
        return url

    def clean_api_key_env(self) -> str:
        name = self.cleaned_data["api_key_env"].removeprefix("$")
        if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise forms.ValidationError(
                "Give the variable’s name in capitals, and set the key itself where civiq runs."
            )
        return name

    def clean_input_price(self) -> float:
        return self.cleaned_data["input_price"] or 0

    def clean_output_price(self) -> float:
        return self.cleaned_data["output_price"] or 0

    def clean(self) -> dict[str, Any] | None:
        if "api_key_env" in self.errors:
            self._forget("api_key_env")
        return super().clean()

    def _forget(self, field: str) -> None:
        """What was typed may be a secret, so the page does not send it back."""
        self.data = {name: said for name, said in self.data.items() if name != field}
