"""Ask a researcher for the choices for a new export."""

from typing import Any

from django import forms

from studies.models import Study
from weighting.exports.choices import FORMATS, SHAPES, Choice


class ExportForm(forms.Form):
    shape = forms.ChoiceField(
        choices=[(shape, f"{shape.title()}: {rows}") for shape, rows in SHAPES.items()],
        initial="long",
        widget=forms.RadioSelect,
    )
    format = forms.ChoiceField(choices=FORMATS, initial="csv")
    run = forms.TypedChoiceField(
        label="Weights",
        coerce=int,
        empty_value=None,
        required=False,
        help_text="The export gives the run’s figures, so answers given since do not count.",
    )
    with_pilot = forms.BooleanField(
        label="Count pilot answers",
        required=False,
        help_text="Otherwise a wide table leaves them out. With weights, the run’s choice holds.",
    )

    def __init__(self, data: Any = None, *, study: Study) -> None:
        super().__init__(data, label_suffix="")
        runs = [
            (run.number, f"{run}, {run.created_at.day} {run.created_at:%b %Y}")
            for run in study.weighting_runs.order_by("-number")
        ]
        self.fields["run"].choices = [*runs, ("", "Base weights only")]  # type: ignore[attr-defined]
        self.initial["run"] = runs[0][0] if runs else ""

    def choice(self) -> Choice:
        return Choice(**self.cleaned_data)
