"""Define the rules as staff set them."""

from dataclasses import fields
from typing import Any

from django import forms

from surveys.quality.rules import BY_KORNAT, BY_RATE, LIMITS, PRESETS, Rules
from surveys.setup.forms.fields import SeenForm


def _limited(name: str) -> dict[str, Any]:
    return dict(zip(("min_value", "max_value"), LIMITS[name], strict=True))


def _percent(name: str, label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, **_limited(name))


class RulesForm(SeenForm):
    method = forms.ChoiceField(
        label="Judge checks by",
        choices=[(BY_RATE, "The rate of failures"), (BY_KORNAT, "KorNAT’s rule")],
        widget=forms.RadioSelect,
        help_text="KorNAT’s rule ignores the next two settings.",
    )
    attention_percent = _percent("attention_percent", "Attention checks that may fail, in %")
    pair_percent = _percent("pair_percent", "Consistency pairs that may fail, in %")
    fast_percent = _percent("fast_percent", "Answers that may be fast, in %")
    fast_seconds = forms.FloatField(label="Fast is under, in seconds", **_limited("fast_seconds"))
    run_percent = _percent("run_percent", "Answers that may lie in runs, in %")
    run_length = forms.IntegerField(label="Answers in the shortest run", **_limited("run_length"))
    rushed_percent = _percent("rushed_percent", "Answers that may lie in rushed blocks, in %")
    chance_percent = forms.FloatField(
        label="Allowance for bad luck, in %",
        help_text="The most often that someone exactly at a limit for checks or speed is flagged. "
        "Raising it catches more of those who answer little, and flags more careful people.",
        **_limited("chance_percent"),
    )

    @property
    def rules(self) -> Rules:
        return Rules(**{field.name: self.cleaned_data[field.name] for field in fields(Rules)})


class PresetForm(forms.Form):
    preset = forms.ChoiceField(choices=[(name, name) for name in PRESETS])
    seen = forms.CharField()
