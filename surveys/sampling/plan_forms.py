"""Define the planner's form: its assumptions, and a row for each oversampled group."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

from django import forms

from studies.models import Study
from surveys.kinds import ALTERNATING
from surveys.models import Stratum
from surveys.sampling import plans, sample_size

MOST_GROUPS = 20


class AssumptionsForm(forms.Form):
    bound = forms.FloatField(label="Error bound on each item (%)", min_value=0.5, max_value=25)
    confidence = forms.FloatField(label="Confidence (%)", min_value=50, max_value=99.9)
    items = forms.IntegerField(label="Items", min_value=1, max_value=1_000_000)
    answers_each = forms.IntegerField(
        label="Answers that a person gives", min_value=1, max_value=100_000
    )
    design_effect = forms.FloatField(
        label="Assumed design effect",
        min_value=1,
        max_value=20,
        help_text="What weighting and events cost, apart from oversampling. 1 is nothing.",
    )
    lost = forms.FloatField(
        label="Answers lost (%)",
        min_value=0,
        max_value=90,
        help_text="To checks, skips and excluded respondents. A pilot wave will tell.",
    )

    def assumptions(self) -> sample_size.Assumptions:
        percents = {name: self.cleaned_data[name] / 100 for name in ("bound", "confidence", "lost")}
        return sample_size.Assumptions(**self.cleaned_data | percents)


class GroupForm(forms.Form):
    level = forms.TypedChoiceField(label="Group", coerce=int, required=False)
    factor = forms.FloatField(label="Factor", min_value=1, max_value=100, required=False)
    bound = forms.FloatField(label="or bound (%)", min_value=0.5, max_value=50, required=False)
    share = forms.FloatField(
        label="Assumed share (%)", min_value=0.01, max_value=100, required=False
    )

    def __init__(self, data: Mapping[str, str], *, strata: Sequence[Stratum], number: int) -> None:
        super().__init__(data, prefix=f"g{number}")
        self.levels = {level.pk: level for stratum in strata for level in stratum.levels.all()}
        choices: list[Any] = [("", "None")]
        for stratum in strata:
            named = [
                (each.pk, f"{each} ({f'{each.percent:.1f}%' if each.target else 'no target'})")
                for each in stratum.levels.all()
            ]
            choices.append((stratum.name, named))
        field = self.fields["level"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices
        field.error_messages["invalid_choice"] = "That group no longer exists. Choose another."

    def clean(self) -> None:
        said = self.cleaned_data
        if self.errors or not self.has_changed():
            return
        if not said["level"]:
            raise forms.ValidationError("Choose the group, or clear this row.")
        if bool(said["factor"]) == bool(said["bound"]):
            raise forms.ValidationError("Give this group either a factor or a bound.")

    def wish(self) -> plans.Oversampling:
        """Return the oversampling that this row asks for."""
        said = self.cleaned_data
        bound, share = (said[name] and said[name] / 100 for name in ("bound", "share"))
        return plans.Oversampling(self.levels[said["level"]], said["factor"] or 1, bound, share)


def group_forms(data: Mapping[str, str], strata: Sequence[Stratum]) -> list[GroupForm]:
    """Return the rows that are filled in, and blank ones after them."""
    rows = [GroupForm(data, strata=strata, number=number) for number in range(MOST_GROUPS)]
    filled = [row for row in rows if row.has_changed()]
    return filled + [row for row in rows if row not in filled][: 1 if filled else 2]


def starting_values(study: Study) -> dict[str, Any]:
    """Return the planner's first values, from the study's settings and items."""
    survey = study.survey
    return {
        "bound": ceil(10_000 * sample_size.error_bound(max(survey.wanted_size, 1))) / 100,
        "confidence": 95,
        "design_effect": 1.5,
        "items": study.tallies.filter(is_live=True, kind__in=ALTERNATING).count() or None,
        "answers_each": 3 * survey.block_size,
        "lost": round(100 * survey.check_rate) + 5,
    }
