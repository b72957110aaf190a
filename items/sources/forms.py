"""Define the forms that add, correct and find sources."""

from datetime import date
from typing import Any

from django import forms
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.utils import timezone

from items.sources import limits
from items.sources.addresses import web_address
from items.sources.dates import is_ahead
from items.sources.extraction import SUFFIXES, check_file
from items.sources.text import tidy
from items.topics.limits import MAX_NAME_LENGTH
from tabular.errors import InputError
from tabular.limits import MB


class CheckedField(forms.Field):
    """Show an `InputError` beside the field."""

    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class AddressField(CheckedField, forms.CharField):
    widget = forms.URLInput

    def validate(self, value: str) -> None:
        super().validate(value)
        if value:
            web_address(value)


class TextField(CheckedField, forms.CharField):
    # It has no max_length, since a browser would silently cut what is pasted.
    widget = forms.Textarea(attrs={"rows": 14})

    def to_python(self, value: Any) -> str:
        text = super().to_python(value)
        return tidy(text, "This") if text else ""


class DayField(forms.DateField):
    widget = forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"})
    input_formats = ["%Y-%m-%d"]
    default_error_messages = {"invalid": "Write the date like 2021-01-26."}

    def validate(self, value: date | None) -> None:
        if value and is_ahead(value, timezone.localdate()):
            raise forms.ValidationError("This date is in the future.")


class TopicField(forms.CharField):
    widget = forms.TextInput(attrs={"list": "topic-names", "autocomplete": "off"})

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_NAME_LENGTH, **options)


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(CheckedField):
    widget = ManyFilesInput(attrs={"accept": ",".join(SUFFIXES)})

    def validate(self, value: list[TemporaryUploadedFile]) -> None:
        super().validate(value)
        if len(value) > limits.UPLOAD_FILES:
            raise InputError(f"That is {len(value)} files; add {limits.UPLOAD_FILES} at a time.")
        for file in value:
            check_file(str(file.name), file.size or 0)


class FactsForm(forms.Form):
    title = forms.CharField(max_length=limits.TITLE_CHARACTERS)
    outlet = forms.CharField(max_length=limits.OUTLET_CHARACTERS, required=False)
    published_on = DayField(label="Date", required=False)
    url = AddressField(label="URL", required=False)


class TopicForm(forms.Form):
    topic = TopicField(label="Add a topic")


class AddForm(forms.Form):
    """Ask what every way of adding a source asks."""

    topic = TopicField(required=False)
    topic_2 = TopicField(label="Second topic", required=False)
    topic_3 = TopicField(label="Third topic", required=False)
    outlet = forms.CharField(max_length=limits.OUTLET_CHARACTERS, required=False)
    published_on = DayField(label="Date", required=False)

    def topic_names(self) -> list[str]:
        names = (self.cleaned_data[field] for field in ("topic", "topic_2", "topic_3"))
        return [" ".join(name.split()) for name in names]

    def facts(self) -> dict[str, Any]:
        return {field: self.cleaned_data[field] for field in ("outlet", "published_on")}


class PasteForm(AddForm):
    text = TextField(help_text=f"Up to {limits.CHARACTERS:,} characters.")
    title = forms.CharField(
        max_length=limits.TITLE_CHARACTERS, required=False, help_text="If blank, the first words."
    )
    url = AddressField(label="URL", required=False, help_text="Where it came from, if you know.")


class FilesForm(AddForm):
    uploads = FilesField(
        label="Files",
        help_text=f"Text, Markdown, HTML, PDF or Word (.docx). Up to {limits.UPLOAD_FILES} files "
        f"of {limits.FILE_BYTES // MB} MB each.",
    )


class UrlForm(AddForm):
    url = AddressField(label="URL", help_text="A web page, PDF or Word file that needs no sign-in.")
    title = forms.CharField(
        max_length=limits.TITLE_CHARACTERS, required=False, help_text="If blank, the page’s own."
    )


class TableForm(forms.Form):
    table = forms.FileField(
        help_text=f"CSV, Excel or another table, of up to {limits.TABLE_ROWS:,} rows and "
        f"{limits.TABLE_BYTES // MB} MB."
    )

    def clean_table(self) -> TemporaryUploadedFile:
        table = self.cleaned_data["table"]
        if table.size > limits.TABLE_BYTES:
            raise forms.ValidationError(f"It is over the limit of {limits.TABLE_BYTES // MB} MB.")
        return table


class FilterForm(forms.Form):
    q = forms.CharField(
        label="Search", required=False, max_length=200, widget=forms.TextInput({"type": "search"})
    )
    topic = TopicField(required=False)
    lacking = forms.ChoiceField(
        label="Show",
        required=False,
        choices=[("", "All"), ("date", "Undated"), ("topic", "Without a topic")],
    )
