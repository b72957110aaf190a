"""The form for uploading a model's replies."""

from uuid import uuid4

from django import forms

from scoring.uploads.services import MOST_BYTES
from tabular.limits import MB


class UploadForm(forms.Form):
    model = forms.CharField(
        label="The model’s name",
        max_length=80,
        help_text="With its version. The study’s staff may publish the result under this name.",
    )
    file = forms.FileField(
        label="The replies",
        max_length=255,
        help_text="CSV, TSV, Excel, OpenDocument, Parquet or JSON Lines, up to "
        f"{MOST_BYTES // MB} MB, with the columns prompt_id and reply. "
        "A missing reply counts as invalid.",
    )
    nonce = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)

    def clean_model(self) -> str:
        name = " ".join(self.cleaned_data["model"].split())
        if not name.isprintable():
            raise forms.ValidationError("The name holds an invisible character. Type it afresh.")
        return name
