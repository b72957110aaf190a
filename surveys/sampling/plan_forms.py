"""Define the planner's forms: the plan, the oversampled groups, and guesses at other groups."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms

from coins.rules import scheme_of
from items.kinds import KINDS, USUAL
from studies.models import Study
from surveys.assignment import dif_audit, wanted
from surveys.kinds import ASKING, FIELDED
from surveys.models import Stratum
from surveys.sampling import costs, plans
from surveys.sampling.forecast import MOST_RESPONDENTS, USUAL_MINUTES, Design, Kind
from surveys.sampling.limits import LEAST_SIZE, MOST_SIZE
from surveys.sampling.models import PilotReading

MOST_GROUPS = 20
MOST_ITEMS = 1_000_000
OTHER_KINDS = [kind for kind in FIELDED if kind != USUAL]
# What a field that is left empty stands for.
USUALLY = {"confidence": 95, "seconds": Design.seconds, "long_seconds": 120}
_OPEN = {"placeholder": "To work out"}


class PlanForm(forms.Form):
    people = forms.IntegerField(
        min_value=1, max_value=MOST_RESPONDENTS, required=False, widget=forms.NumberInput(_OPEN)
    )
    minutes = forms.FloatField(
        label="Minutes each",
        min_value=0.1,
        max_value=100_000,
        required=False,
        widget=forms.NumberInput(_OPEN),
    )
    bound = forms.FloatField(
        label="Margin on a value item (± points)",
        min_value=0.5,
        max_value=25,
        required=False,
        widget=forms.NumberInput(_OPEN),
    )
    items = forms.IntegerField(label="Value items", min_value=1, max_value=MOST_ITEMS)
    by_model = forms.BooleanField(label="The margin is for modelled figures", required=False)
    confidence = forms.FloatField(label="Confidence (%)", min_value=50, max_value=99.9)
    audited = forms.IntegerField(
        label="Items audited for DIF",
        min_value=0,
        max_value=MOST_ITEMS,
        required=False,
        help_text=f"Each takes {dif_audit.ANSWERS} answers, to test if it is unfair to a group."
        f" Empty means one knowledge item in {dif_audit.USUALLY_ONE_IN}.",
    )
    seconds = forms.FloatField(label="Seconds for a question", min_value=1, max_value=3600)
    long_seconds = forms.FloatField(
        label="Seconds for a story or a text", min_value=1, max_value=3600
    )
    opening = forms.FloatField(
        label="Minutes for consent and demographics", min_value=0, max_value=15, required=False
    )
    design_effect = forms.FloatField(
        label="Design effect",
        min_value=1,
        max_value=20,
        help_text="How many times more answers it takes because turnout is uneven. 1 is even.",
    )
    lost = forms.FloatField(
        label="Answers lost (%)",
        min_value=0,
        max_value=90,
        help_text="To checks, skips and excluded respondents.",
    )
    coin_cost = forms.FloatField(
        min_value=0,
        max_value=1_000_000,
        required=False,
        help_text="It starts from your dearest reward.",
    )

    def __init__(self, data: Mapping[str, str] | None, *, study: Study) -> None:
        super().__init__(data, initial=starting_values(study))
        self.fields["coin_cost"].label = f"Cost of one coin, in {scheme_of(study).currency}"
        for kind in OTHER_KINDS:
            label = KINDS[kind].label
            self.fields[f"{kind}_items"] = forms.IntegerField(
                label=f"{label} items", min_value=0, max_value=MOST_ITEMS, required=False
            )
            self.fields[f"{kind}_size"] = forms.IntegerField(
                label=f"{label}: effective answers",
                min_value=LEAST_SIZE,
                max_value=MOST_SIZE,
                required=False,
            )

    @property
    def sections(self) -> dict[str, list[forms.BoundField]]:
        """Return the fields by their part of the page."""
        names = {
            "question": ["people", "minutes", "bound"],
            "bank": ["items", *(f"{kind}_items" for kind in OTHER_KINDS)],
            "sizes": [*(f"{kind}_size" for kind in OTHER_KINDS), "audited", "confidence"],
            "pace": ["seconds", "long_seconds", "opening", "lost", "design_effect", "coin_cost"],
        }
        return {section: [self[name] for name in own] for section, own in names.items()}

    @property
    def faulty(self) -> set[str]:
        """Return the sections that have an error, which the page must not fold away."""
        return {name for name, own in self.sections.items() if any(each.errors for each in own)}

    def clean(self) -> None:
        said = self.cleaned_data
        if self.errors:
            return
        if sum(said[name] is None for name in ("people", "minutes", "bound")) > 1:
            raise forms.ValidationError("Give at least two of people, minutes and the margin.")
        if said["minutes"] and said["minutes"] <= (said["opening"] or 0):
            self.add_error("minutes", "Consent and demographics would take all of this time.")
        if (said["audited"] or 0) > (keyed := self._keyed_items()):
            self.add_error("audited", f"There are only {keyed:,} knowledge items to audit.")

    def design(self) -> Design:
        said = self.cleaned_data
        audited = said["audited"]
        return Design(
            **{name: said[name] for name in ("people", "minutes", "items", "by_model", "seconds")},
            bound=said["bound"] and said["bound"] / 100,
            others=[self._kind(kind) for kind in OTHER_KINDS if said[f"{kind}_items"]],
            audited=dif_audit.usual_count(self._keyed_items()) if audited is None else audited,
            audit_answers=dif_audit.ANSWERS,
            opening=said["opening"] or 0,
            lost=said["lost"] / 100,
            design_effect=said["design_effect"],
            confidence=said["confidence"] / 100,
        )

    def _keyed_items(self) -> int:
        return sum(self.cleaned_data[f"{kind}_items"] or 0 for kind in wanted.KEYED)

    def _kind(self, name: str) -> Kind:
        said, asking = self.cleaned_data, ASKING[name]
        return Kind(
            name,
            items=said[f"{name}_items"],
            size=said[f"{name}_size"] or self.initial[f"{name}_size"],
            seconds=said["long_seconds"] if asking.is_long else None,
            parts=asking.parts,
            is_keyed=name in wanted.KEYED,
        )


class GuessForm(forms.Form):
    """Take a guess at the share of respondents, in percent, for each of some groups."""

    prefix = "guess"

    def __init__(self, data: Mapping[str, str], *, labels: Mapping[str, str]) -> None:
        super().__init__(data)
        for key, label in labels.items():
            attrs = {"form": "planner", "aria-label": f"Guess for {label} (%)"}
            self.fields[key] = forms.FloatField(
                min_value=0.01, max_value=100, required=False, widget=forms.NumberInput(attrs)
            )

    def shares(self) -> dict[str, float]:
        """Return the sound guesses. A faulty one shows its error beside it, and stops no plan."""
        self.is_valid()
        return {key: said / 100 for key, said in self.cleaned_data.items() if said}


class GroupForm(forms.Form):
    level = forms.TypedChoiceField(label="Group", coerce=int, required=False)
    factor = forms.FloatField(label="Factor", min_value=1, max_value=100, required=False)
    bound = forms.FloatField(
        label="or margin (± points)", min_value=0.5, max_value=50, required=False
    )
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
            raise forms.ValidationError("Give this group either a factor or a margin.")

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
    """Return the planner's first values, from the study's settings, items and rewards."""
    survey, sizes = study.survey, wanted.sizes(study.survey)
    live = Counter(study.tallies.filter(is_live=True).values_list("kind", flat=True))
    return {
        **USUALLY,
        "minutes": USUAL_MINUTES,
        "items": live[USUAL] or None,
        **{f"{kind}_items": live[kind] for kind in OTHER_KINDS},
        **{f"{kind}_size": sizes[kind] for kind in OTHER_KINDS},
        "audited": survey.audit_count,
        "opening": 2,
        "design_effect": 1.5,
        "lost": round(100 * survey.check_rate) + 5,
        "coin_cost": costs.cost_of_a_coin(study),
    }


def completed(entered: Mapping[str, str]) -> dict[str, str]:
    """Return the fields with the usual values filled in.

    An address may give a person's answers as `answers_each`, in place of their minutes.
    """
    said = as_text(USUALLY.items()) | dict(entered)
    if (answers := said.pop("answers_each", None)) and "minutes" not in said:
        try:
            minutes = float(answers) * float(said["seconds"]) / 60 + float(said.get("opening", 0))
        except ValueError:
            return said | {"minutes": answers}  # The form then says what is wrong.
        return said | as_text([("minutes", minutes)])
    return said


def fields_of(design: Design) -> dict[str, str]:
    """Return the fields in which an alternative can differ from its plan."""
    said: dict[str, float | None] = {
        "people": design.people,
        "minutes": design.minutes,
        "bound": design.bound and 100 * design.bound,
        "by_model": 1 if design.by_model else None,
        "items": design.items,
        "audited": design.audited,
    }
    for kind in design.others:
        said |= {f"{kind.name}_items": kind.items, f"{kind.name}_size": kind.size}
    return as_text(said.items())


def fields_from(pilot: PilotReading) -> dict[str, str]:
    """Return the fields that a pilot has measured."""
    said = {name: getattr(pilot, name) for name in ("seconds", "long_seconds", "design_effect")}
    measured = {name: value for name, value in said.items() if value}
    return as_text((measured | {"lost": 100 * pilot.lost}).items())


def as_text(numbers: Iterable[tuple[str, float | None]]) -> dict[str, str]:
    return {name: "" if number is None else f"{number:.12g}" for name, number in numbers}
