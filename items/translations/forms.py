"""Define the translation screen's form, and the upload."""

from typing import Any

from django import forms

from items.translations.services import Words
from items.wording import MAX_OPTIONS

OPTION_FIELDS = [f"option_{number}" for number in range(1, MAX_OPTIONS + 1)]


class TranslationForm(forms.Form):
    """Take what the editor saw, and what they typed. `services.write` checks the words."""

    revision = forms.IntegerField(min_value=1, max_value=10**9)
    seen = forms.IntegerField(min_value=0, max_value=10**9)
    text = forms.CharField(required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.option_names = [name for name in OPTION_FIELDS if name in data]
        self.fields |= {name: forms.CharField(required=False) for name in self.option_names}

    @property
    def words(self) -> Words:
        options = (self.data[name] for name in self.option_names)
        return Words.typed(self.data.get("text", ""), options)


class ImportForm(forms.Form):
    file = forms.FileField(label="Translated table")
