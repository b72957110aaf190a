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
        # Named by key or original, so that a level added meanwhile shifts no translation.
        self.lines = {
            line.key or hashlib.sha256(line.original.encode()).hexdigest()[:12]: line
            for line in lines
        }
        for name, line in self.lines.items():
            field = self.fields[name] = SentenceField(
                rows=1 + len(line.original) // CHARACTERS_A_ROW,
                max_length=max(LONGEST, 2 * len(line.original)),
                required=False,
                initial=line.own,
                show_hidden_initial=True,
            )
            field.widget.attrs |= {"lang": language.code, "dir": language.direction}
            if line.earlier:
                self.fields[f"{name}-fits"] = forms.BooleanField(required=False)

    def rows(self) -> list[tuple[Line, forms.BoundField, forms.BoundField | None]]:
        """Return each line with its box and, if it was reworded, the tick that confirms it."""
        return [
            (line, self[name], self[f"{name}-fits"] if line.earlier else None)
            for name, line in self.lines.items()
        ]

    @property
    def words(self) -> dict[str, str]:
        """Return what was typed over or confirmed, by key or original.

        That leaves a colleague's work on other lines alone.
        """
        return {
            line.key or line.original: self.cleaned_data[name]
            for name, line in self.lines.items()
            if name in self.changed_data or self.cleaned_data.get(f"{name}-fits")
        }
