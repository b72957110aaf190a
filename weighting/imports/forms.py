"""Ask for an import's files, how to read them, and the statement of where they came from."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from studies.forms import LinesField
from tabular import limits
from tabular.errors import InputError
from tabular.plurals import counted
from weighting.imports import services, uploads
from weighting.inputs.layout import File, Layout, columns_from, names_from
from weighting.inputs.preview import ITEM, Column, Preview

MOST_CHOICES = 60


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


class ReadingForm(FilesForm):
    """Ask how the uploaded files are to be read.

    It also offers a choice for each value that could not be read, or was chosen before.
    """

    id_columns = forms.CharField(
        label="Column of ids",
        required=False,
        max_length=500,
        help_text="Blank for the tool’s own. Several as in year,id; or row to number the rows.",
    )
    columns = LinesField(
        label="Columns to match",
        rows=2,
        required=False,
        max_length=500_000,
        help_text="One a line: a stratum or item, =, and its column. As in age = column 12",
    )
    missing = LinesField(
        label="Values that mean no answer",
        rows=2,
        required=False,
        max_length=5_000,
        help_text="One a line, such as -99",
    )
    value_labels = TableField(required=False, help_text="A table of variable, code and label.")
    codes_are_options = forms.BooleanField(
        label="Each code is the option’s number: 1 is the first option", required=False
    )
    header_rows = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=limits.HEADER_ROWS,
        help_text="Blank for as many as the tool writes.",
    )

    def __init__(
        self, layout: Layout, preview: Preview, data: Any = None, files: Any = None
    ) -> None:
        initial = {
            "id_columns": ",".join(layout.id_columns),
            "columns": "\n".join(f"{name} = {column}" for name, column in layout.columns.items()),
            "missing": "\n".join(layout.missing),
            "codes_are_options": layout.codes_are_options,
            "header_rows": layout.header_rows,
        }
        super().__init__(data, files, initial=initial)
        self.before, self.asked = layout.recodes, {}
        for (column, *others), value in self._questions(preview)[:MOST_CHOICES]:
            name = (
                "value-" + hashlib.sha256(repr((column.read_as, value)).encode()).hexdigest()[:12]
            )
            chosen = self.before.get(column.read_as, {}).get(value)
            self.asked[name] = ([each.read_as for each in (column, *others)], value)
            more = f" and {counted(len(others), 'more item')}" if others else ""
            self.fields[name] = forms.ChoiceField(
                label=f"Read “{value[:80]}” in {column.read_as}{more} as",
                required=False,
                initial=None if chosen is None else f"={chosen}",
                choices=[
                    ("", "Choose"),
                    *((f"={c}", c) for c in column.choices),
                    ("=", "No answer"),
                ],
            )
        self.order_fields(list(self.asked))

    def _questions(self, preview: Preview) -> list[tuple[list[Column], str]]:
        """Items on one scale share a question about a word. A code may differ from item to item."""
        alike: dict[tuple[Any, ...], list[Column]] = {}
        for column, value in self._open_values(preview):
            is_shared = column.role == ITEM and any(map(str.isalpha, value)) and len(value) > 2
            scale = tuple(column.choices) if is_shared else column.read_as
            chosen = self.before.get(column.read_as, {}).get(value)
            alike.setdefault((value, scale, chosen), []).append(column)
        return [(columns, value) for (value, *_), columns in alike.items()]

    def _open_values(self, preview: Preview) -> Iterator[tuple[Column, str]]:
        columns = [column for file in preview.files for column in file.columns if column.choices]
        for column in columns:
            chosen = self.before.get(column.read_as, {})
            unread = (v for v in column.values if v.read_as is None and v.found not in chosen)
            yield from ((column, value.found) for value in unread)
        for column in columns:
            yield from ((column, value) for value in self.before.get(column.read_as, ()))

    def clean_columns(self) -> dict[str, str]:
        try:
            return columns_from(self.cleaned_data["columns"].splitlines())
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    @property
    def layout(self) -> Layout:
        given = self.cleaned_data
        recodes = {variable: dict(values) for variable, values in self.before.items()}
        for name, (variables, value) in self.asked.items():
            for variable in variables:
                recodes.setdefault(variable, {}).pop(value, None)
                if given[name]:
                    recodes[variable][value] = given[name].removeprefix("=")
        return Layout(
            names_from(given["id_columns"]),
            given["columns"],
            [line.strip() for line in given["missing"].splitlines() if line.strip()],
            given["codes_are_options"],
            given["header_rows"],
            {variable: values for variable, values in recodes.items() if values},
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
