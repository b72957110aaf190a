"""The forms that build a codebook and rename its codes."""

from typing import Any

from django import forms

from items.similar.methods import model_suits
from llms import approvals
from llms.models import endpoints_in_use
from scoring.codebooks.models import Codebook, Embedding
from scoring.kinds.open_text.limits import LONGEST_NAME
from studies.models import Study


class BuildForm(forms.Form):
    def __init__(self, data: Any = None, *, study: Study) -> None:
        super().__init__(data)
        approved = approvals.standing(study).values("endpoint")
        self.fields["endpoint"] = forms.ModelChoiceField(
            endpoints_in_use(study).filter(pk__in=approved),
            label="Find each text’s values with",
            required=False,
            empty_label="Its own sentences",
            help_text="With sentences, nothing leaves this server. A model gives better codes, but "
            "is sent what people wrote, in a call for each text and more for refinement. Only "
            "those that governance approved are listed.",
        )
        self.fields["embedding"] = forms.ChoiceField(
            label="Compare values",
            choices=Embedding.choices,
            initial=Embedding.MEANING if model_suits(study) else Embedding.SPELLING,
            widget=forms.RadioSelect,
        )


class NamesForm(forms.Form):
    key = forms.UUIDField(widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *, codebook: Codebook) -> None:
        super().__init__(data, initial={"key": codebook.key})
        self.codes = {f"name_{n}": code for n, code in enumerate(codebook.codes, 1)}
        for number, (name, code) in enumerate(self.codes.items(), 1):
            self.fields[name] = forms.CharField(
                initial=code["name"],
                max_length=LONGEST_NAME,
                widget=forms.TextInput({"aria-label": f"Name of code {number}"}),
            )

    def rows(self) -> list[tuple[forms.BoundField, dict[str, Any]]]:
        return [(self[name], code) for name, code in self.codes.items()]

    def names(self) -> list[str]:
        return [" ".join(self.cleaned_data[name].split()) for name in self.codes]
