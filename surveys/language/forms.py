"""Define the translation form, which has a box for each phrase beside its original."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django import forms

from items.translations.languages import Language
from surveys.language.phrases import Line
from surveys.setup.forms.fields import SentenceField

LONGEST = 1000
CHARACTERS_A_ROW = 60


class PhrasesForm(forms.Form):
    def __init__(self, data: Any, *, lines: Iterable[Line], language: Language) -> None:
        super().__init__(data)
        # Named by their originals, so that a level added meanwhile shifts no translation.
        self.lines = {hashlib.sha256(x.original.encode()).hexdigest()[:12]: x for x in lines}
        for name, line in self.lines.items():
            field = self.fields[name] = SentenceField(
                rows=1 + len(line.original) // CHARACTERS_A_ROW,
                max_length=LONGEST,
                required=False,
                initial=line.own,
                show_hidden_initial=True,
            )
            field.widget.attrs |= {"lang": language.code, "dir": language.direction}

    def rows(self) -> list[tuple[Line, forms.BoundField]]:
        return [(line, self[name]) for name, line in self.lines.items()]

    @property
    def words(self) -> dict[str, str]:
        """Return only what was typed over, which leaves a colleague's work on other lines alone."""
        return {self.lines[name].original: self.cleaned_data[name] for name in self.changed_data}
