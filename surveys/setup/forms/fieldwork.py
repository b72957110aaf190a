"""Define the forms for waves, events, links and posters."""

from typing import Any

from django import forms

from items.translations.languages import LANGUAGES
from studies.models import Study
from surveys.models import Wave
from surveys.setup.forms.fields import DayField, SeenForm, SentenceField
from surveys.setup.links import LONGEST_SLUG, Terms
from surveys.setup.posters import Words


class WaveForm(forms.Form):
    name = forms.CharField(max_length=100)
    is_pilot = forms.BooleanField(
        required=False,
        label="This is a pilot",
        help_text="Its answers stay out of the main dataset, and fill no quota.",
    )


class EventForm(forms.Form):
    name = forms.CharField(max_length=100)
    place = forms.CharField(max_length=200, required=False, label="Place (optional)")
    held_on = DayField(label="Date")


class LinkForm(SeenForm):
    name = forms.CharField(max_length=100, help_text="For staff only, such as Library poster.")
    event_id = forms.TypedChoiceField(coerce=int, empty_value=None, required=False, label="Event")
    cap = forms.IntegerField(
        min_value=1,
        max_value=1_000_000,
        required=False,
        label="Cap (optional)",
        help_text="The most people who may join by it. Those who have joined can always go on.",
    )
    is_shared = forms.BooleanField(
        required=False,
        label="Shared device",
        help_text="For a tablet that people pass on: it forgets each person when they are done.",
    )

    def __init__(self, *arguments: Any, study: Study, **more: Any) -> None:
        super().__init__(*arguments, **more)
        events = study.events.values_list("pk", "name")
        self.fields["event_id"].choices = [("", "No event"), *events]  # type: ignore[attr-defined]

    @property
    def terms(self) -> Terms:
        return Terms(**{name: self.cleaned_data[name] for name in Terms.__annotations__})


class NewLinkForm(LinkForm):
    wave = forms.ModelChoiceField(Wave.objects.none(), empty_label=None)
    slug = forms.CharField(
        max_length=LONGEST_SLUG,
        required=False,
        label="End of the address (optional)",
        help_text="Short and easy to type. It is public and cannot change. Blank uses the name.",
    )
    field_order = ["name", "slug", "wave"]

    def __init__(self, *arguments: Any, study: Study, **more: Any) -> None:
        super().__init__(*arguments, study=study, **more)
        waves = study.waves.exclude(state=Wave.State.CLOSED).order_by("pk")
        self.fields["wave"].queryset = waves  # type: ignore[attr-defined]


class ExclusionForm(forms.Form):
    reason = SentenceField(max_length=300)


class PosterForm(forms.Form):
    """Take a poster's words in one language."""

    headline = forms.CharField(max_length=60, required=False)
    text = SentenceField(rows=4, max_length=240, required=False)
    instruction = SentenceField(max_length=100, required=False)

    def __init__(self, data: Any, *, code: str, words: Words) -> None:
        super().__init__(data, prefix=code, initial=vars(words))
        self.language = LANGUAGES[code]
        for field in self.fields.values():
            field.widget.attrs |= {"lang": code, "dir": self.language.direction}
