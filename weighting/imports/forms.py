"""Ask for an import's files, and for the statement of where they came from."""

from pathlib import Path

from django import forms
from django.core.files.uploadedfile import UploadedFile

from studies.forms import LinesField
from tabular import limits
from weighting.imports import services, uploads
from weighting.inputs.layout import File


def _small_enough(upload: UploadedFile) -> None:
    if (upload.size or 0) > uploads.MOST_BYTES:
        raise forms.ValidationError(
            f"A file may have {uploads.MOST_BYTES // limits.MB} MB at most."
        )


class TableField(forms.FileField):
    default_validators = [_small_enough]


class FilesForm(forms.Form):
    @property
    def tables(self) -> dict[str, File]:
        return {
            role: File(Path(upload.temporary_file_path()), upload.name)
            for role, upload in self.cleaned_data.items()
            if upload and isinstance(self.fields[role], TableField)
        }


class UploadForm(FilesForm):
    respondents = TableField(help_text="One row per person. It may hold their answers too.")
    responses = TableField(
        label="Answers (optional)",
        required=False,
        help_text="If they are in a file of their own: one row per answer, or one column per item.",
    )
    value_labels = TableField(
        label="Value labels (optional)",
        required=False,
        help_text="If the files hold codes: a table of variable, code and label.",
    )


class SourceForm(forms.Form):
    """Ask what data cards say of an import."""

    source = LinesField(
        label="Where the answers come from",
        rows=2,
        max_length=services.LONGEST_STATEMENT,
        help_text="Who gathered them, and how people were chosen. Data cards make this public.",
    )
    fielded_from = forms.CharField(
        label="Start of the fieldwork",
        required=False,
        help_text="A year, month or day, as in 2016, 2016-04 or 2016-04-25.",
    )
    fielded_to = forms.CharField(
        label="End of the fieldwork",
        required=False,
        help_text="If you leave both empty, data cards say that the dates are not known.",
    )


class StatementForm(SourceForm):
    name = forms.CharField(
        max_length=services.LONGEST_NAME, help_text="It names the import’s wave and link."
    )
    consent = LinesField(
        label="What the respondents agreed to",
        rows=2,
        max_length=services.LONGEST_STATEMENT,
        help_text="Their consent must cover this study. You can withdraw them by their id.",
    )
    field_order = ["name"]

    @property
    def statement(self) -> services.Statement:
        return services.Statement(**self.cleaned_data)


class WithdrawalForm(forms.Form):
    person_id = forms.CharField(
        label="Their id in the file",
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text="Join several columns with a hyphen, as in 2016-9. If the rows were numbered, "
        "give the row as a spreadsheet shows it.",
    )
    confirm = forms.BooleanField(label="I understand that this cannot be undone")
