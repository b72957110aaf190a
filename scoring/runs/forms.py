"""The forms for a new run, its budget, and a study's thresholds."""

from typing import Any
from uuid import uuid4

from django import forms

from governance.releases import visibility
from llms.models import endpoints_in_use
from scoring.kinds.registry import CHOICES_IN_WORDS, SCORERS, THRESHOLDS
from scoring.runs.option_forms import OptionsForm
from scoring.runs.services import Order
from studies.models import Study
from tabular.errors import InputError

MOST_CALLS = 100_000_000
MOST_TOKENS = 100_000


class BudgetForm(forms.Form):
    dollar_budget = forms.FloatField(label="Budget in US dollars", required=False, min_value=0)
    call_budget = forms.IntegerField(
        label="Budget in calls", required=False, min_value=1, max_value=MOST_CALLS
    )


class RunForm(BudgetForm, OptionsForm):
    paraphrased_kinds = CHOICES_IN_WORDS

    nonce = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)
    is_sample = forms.BooleanField(
        label="Ask only the public sample",
        required=False,
        help_text="This needs no approval, and never reaches the leaderboard.",
    )

    def __init__(self, *arguments: Any, study: Study) -> None:
        from scoring.engine.protocol import DISTRIBUTIONS, MAX_TEXTS, Protocol
        from scoring.kinds.open_text.limits import ENOUGH_TEXTS

        super().__init__(*arguments)
        self.releases = visibility.published(study)
        self.endpoints = endpoints_in_use(study)
        self.fields |= {
            "release": forms.ModelChoiceField(self.releases, empty_label=None),
            "endpoint": forms.ModelChoiceField(self.endpoints, empty_label=None),
            "distribution": forms.ChoiceField(
                label="Whole distributions",
                choices={"": "Leave them out", **DISTRIBUTIONS},
                required=False,
                help_text="Also compare the model’s spread over each scale with the community’s.",
            ),
            "max_tokens": forms.IntegerField(
                label="Longest reply, in tokens",
                initial=Protocol.max_tokens,
                min_value=1,
                max_value=MOST_TOKENS,
                help_text="A model that reasons needs a few thousand.",
            ),
            "temperatures": forms.CharField(
                label="Temperatures for dilemmas",
                initial=" ".join(f"{each:g}" for each in Protocol.temperatures),
                required=False,
                max_length=60,
                help_text="Give 0 alone for a model that takes no temperature.",
            ),
            "texts": forms.IntegerField(
                label="Written answers",
                initial=ENOUGH_TEXTS,
                required=False,
                min_value=0,
                max_value=MAX_TEXTS,
                help_text="Over all open prompts. Fewer lower the score by chance alone.",
            ),
            "judge": forms.ModelChoiceField(
                self.endpoints,
                label="Judge for stories",
                required=False,
                empty_label="None: leave value extraction out",
                help_text="Use the same one for all runs that you will compare.",
            ),
        }

    def kind_fields(self) -> list[tuple[str, forms.BoundField]]:
        """Return each field that only one kind of item uses, after that kind."""
        return [(kind, self[name]) for kind, each in SCORERS.items() for name in each.run_fields]

    def clean_temperatures(self) -> list[float]:
        from scoring.engine.protocol import Protocol

        typed = self.cleaned_data["temperatures"].replace(", ", " ").replace(";", " ").split()
        try:
            given = [float(each.replace(",", ".")) for each in typed]
            return list(Protocol(temperatures=given).temperatures) if given else []
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        except ValueError:
            raise forms.ValidationError(
                "Give numbers with spaces between, as in: 0 0.5 1"
            ) from None

    def clean_texts(self) -> int:
        return self.cleaned_data["texts"] or 0

    def order(self) -> Order:
        apart = {"nonce", *OptionsForm.base_fields}
        given = {name: said for name, said in self.cleaned_data.items() if name not in apart}
        return Order(**given, options=self.options())


class ThresholdsForm(forms.Form):
    """This form has a field for each kind of item that has a threshold."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields |= {
            kind: forms.FloatField(label=each.label, help_text=each.help, min_value=0, max_value=1)
            for kind, each in THRESHOLDS.items()
        }
