"""Define the forms for consent, ethics approval and the survey's settings."""

import re
from typing import Any

from django import forms

from items.kinds import KINDS, USUAL
from items.translations import languages
from studies.forms import LinesField
from studies.models import Study
from surveys.assignment.dif_audit import USUALLY_ONE_IN
from surveys.assignment.wanted import BASELINE_SIZE, KEYED, SIZES
from surveys.kinds import FIELDED
from surveys.models import Consent
from surveys.setup import settings, stale_forms
from surveys.setup.consent import MOST_KEY_POINTS
from surveys.setup.forms.fields import DayField, SeenForm

# It has to fit, with the rest of the first page, through one weak signal.
LONGEST_CONSENT = 20_000


class ConsentForm(SeenForm):
    seen = forms.IntegerField(widget=forms.HiddenInput)  # type: ignore[assignment]
    points = LinesField(
        rows=6,
        max_length=LONGEST_CONSENT,
        required=False,
        label="Key points",
        help_text=f"Up to {MOST_KEY_POINTS}, one on each line. People read these first, and can"
        " open the whole text. With none, they are shown the whole text.",
    )
    text = LinesField(
        rows=14,
        max_length=LONGEST_CONSENT,
        label="Whole text",
        help_text="Plain text. A blank line ends a paragraph.",
    )
    translations_hold = forms.BooleanField(
        required=False, label="The translations that I left as they were still hold"
    )
    asks_again = forms.BooleanField(
        required=False,
        label="Ask everyone to agree again",
        help_text="For a change of substance. People see the new text before their next block.",
    )

    def __init__(self, data: Any, *, study: Study, latest: Consent) -> None:
        lines = {code: "\n".join(points) for code, points in latest.key_points.items()}
        shown = {"seen": latest.version, "text": latest.text, "points": lines.get(Consent.ORIGINAL)}
        super().__init__(data, initial=shown)
        self.codes = study.other_languages
        for name in ("points", "text"):
            self.fields[name].widget.attrs |= {"lang": study.language, "dir": "auto"}
        for language in languages.of(study):
            points = self.fields[f"points-{language.code}"] = LinesField(
                rows=6,
                max_length=LONGEST_CONSENT,
                required=False,
                label=f"Key points ({language.name})",
                initial=lines.get(language.code),
            )
            field = self.fields[f"in-{language.code}"] = LinesField(
                rows=10,
                max_length=LONGEST_CONSENT,
                required=False,
                label=f"In {language.name}",
                initial=latest.translations.get(language.code),
                help_text=f"While this is blank, respondents are not offered {language.name}.",
            )
            for each in (points, field):
                each.widget.attrs |= {"lang": language.code, "dir": language.direction}
        translated = (f"{part}-{code}" for code in self.codes for part in ("points", "in"))
        self.order_fields(["points", "text", *translated])
        if not latest.translations.keys() & self.codes:
            del self.fields["translations_hold"]

    @property
    def publication(self) -> dict[str, Any]:
        """Return the arguments for `consent.publish`."""
        said = dict(self.cleaned_data)
        translations = {code: said.pop(f"in-{code}") for code in self.codes}
        # A language that was added after the form was opened has not been blanked.
        sent = {code: text for code, text in translations.items() if f"in-{code}" in self.data}
        names = {Consent.ORIGINAL: "points"} | {code: f"points-{code}" for code in self.codes}
        typed = {code: said.pop(name) for code, name in names.items()}
        points = {code: _points(typed[code]) for code, name in names.items() if name in self.data}
        return said | {"translations": sent, "key_points": points}


def _points(typed: str) -> list[str]:
    """Return a point for each line, without the bullet that a pasted list brings along."""
    lines = (re.sub(r"^\s*(?:•|[-*–]\s)", "", line) for line in typed.splitlines())
    return [" ".join(line.split()) for line in lines if line.strip()]


class ApprovalForm(forms.Form):
    board = forms.CharField(max_length=200, label="Ethics board (IRB)")
    reference = forms.CharField(max_length=100, label="Its reference number")
    approved_on = DayField()
    expires_on = DayField(
        required=False, label="Last day (if it has one)", help_text="Fielding stops after it."
    )


def _between(bounds: tuple[int, int]) -> dict[str, Any]:
    return {"min_value": bounds[0], "max_value": bounds[1]}


_SIZE_FIELDS = {kind: f"size_{kind}" for kind in FIELDED if kind != USUAL}


class SettingsForm(SeenForm):
    block_size = forms.IntegerField(
        **_between(settings.BLOCK_SIZES),
        label="Questions in a block",
        help_text="It applies from each person’s next block. Your consent text may name it too.",
    )
    check_percent = forms.FloatField(
        **_between(settings.CHECK_PERCENTS),
        label="Checks, as a percentage of questions",
        help_text="Half are attention checks and half consistency checks. KorNAT used 10.",
    )
    comprehension_percent = forms.FloatField(
        **_between(settings.COMPREHENSION_PERCENTS),
        label="Comprehension question, as a percentage of value items and dilemmas",
        help_text="It costs a second tap. A pilot asks it every time, as KorNAT did. A main wave"
        " asks it this often, and an item needs ten replies to show a figure.",
    )
    wanted_size = forms.IntegerField(
        **_between(SIZES),
        label=f"Wanted effective size of {KINDS[USUAL].label.lower()} items",
        help_text="Answers for each item, after weighting. 219 gives ±6.6 points, 385 gives ±5.",
    )
    screener = LinesField(
        rows=5,
        max_length=5000,
        label="Screener questions",
        help_text="One on each line. Only people who say yes to all can take part.",
    )

    def __init__(self, *arguments: Any, **more: Any) -> None:
        super().__init__(*arguments, **more)
        for kind, name in _SIZE_FIELDS.items():
            self.fields[name] = forms.IntegerField(
                **_between(SIZES),
                required=False,
                label=f"Wanted size of {KINDS[kind].label.lower()} items (optional)",
                help_text=f"Blank is {BASELINE_SIZE}, enough for a baseline: models are scored"
                " against the key."
                if kind in KEYED
                else f"Blank is the same as for {KINDS[USUAL].label.lower()} items.",
            )
        self.fields["screener"] = self.fields.pop("screener")

    @classmethod
    def showing(cls, stored: settings.Settings, data: Any) -> "SettingsForm":
        """Return the form filled with the stored settings, and bound to `data` if there is any."""
        shown = {
            "check_percent": f"{100 * stored.check_rate:g}",
            "comprehension_percent": f"{100 * stored.comprehension_share:g}",
            "screener": "\n".join(stored.screener),
            "seen": stale_forms.fingerprint(stored),
        }
        sizes = {name: stored.kind_sizes.get(kind) for kind, name in _SIZE_FIELDS.items()}
        return cls(data, initial=vars(stored) | shown | sizes)

    @property
    def wanted(self) -> settings.Settings:
        """Return the settings as typed."""
        said = self.cleaned_data
        lines = (" ".join(line.split()) for line in said["screener"].splitlines())
        rate = round(said["check_percent"] / 100, 6)
        screener = list(dict.fromkeys(filter(None, lines)))
        sizes = {kind: said[name] for kind, name in _SIZE_FIELDS.items() if said[name]}
        share = round(said["comprehension_percent"] / 100, 6)
        return settings.Settings(
            said["block_size"], rate, said["wanted_size"], screener, sizes, share
        )


class AuditCountForm(forms.Form):
    count = forms.IntegerField(
        min_value=0,
        max_value=1_000_000,
        required=False,
        label="Items to audit (optional)",
        help_text=f"Blank audits one in {USUALLY_ONE_IN}. They are drawn from every topic, and any"
        " that you added stay.",
    )


class AuditSearchForm(forms.Form):
    words = forms.CharField(max_length=200, required=False, label="Wording, topic or ID")
    show = forms.ChoiceField(
        required=False, choices=[("", "All items"), ("in", "Audited"), ("out", "Unaudited")]
    )
