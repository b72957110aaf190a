"""Define the transparency statement, the signature, and what staff write."""

from typing import Any
from uuid import uuid4

from django import forms

from governance.applications import signatures
from governance.applications.models import Submission
from governance.applications.submissions import Statement
from governance.covenant.models import Covenant
from governance.releases import visibility
from governance.releases.models import Release
from studies.forms import LinesField
from studies.models import Study

LONGEST = 4000


class StatementForm(forms.Form):
    title = forms.CharField(max_length=200)
    affiliation = forms.CharField(max_length=200, help_text="Or “Independent”.")
    summary = LinesField(
        rows=3, max_length=600, help_text="A few plain sentences, for the community to read."
    )
    intended_use = LinesField(
        rows=5,
        max_length=LONGEST,
        help_text="What you will do with the data, which models it will touch, "
        "and what you will publish.",
    )
    safeguards = LinesField(
        rows=5,
        max_length=LONGEST,
        help_text="Where the files will be kept, who can reach them, "
        "and how you will prevent harm.",
    )
    community_benefit = LinesField(
        rows=5, max_length=LONGEST, help_text="What the community gains, and how it will hear."
    )
    oversight = LinesField(
        rows=2,
        max_length=LONGEST,
        required=False,
        help_text="Optional: an approval’s number, a course, or somebody who can vouch for you.",
    )
    releases = forms.ModelMultipleChoiceField(
        Release.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": "Choose at least one release.",
            "invalid_choice": "A release that you chose is no longer offered. Choose again.",
        },
    )
    nonce = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)

    def __init__(self, study: Study, data: Any, *, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.is_draft = bool(data and "draft" in data)
        published = visibility.published(study)
        self.fields["releases"].queryset = published  # type: ignore[attr-defined]
        for name, field in self.fields.items():
            field.label = Submission.PARTS.get(name, field.label)
            field.required = field.required and not self.is_draft

    @property
    def statement(self) -> Statement:
        parts = {name: self.cleaned_data[name] for name in Submission.PARTS}
        return Statement(parts, list(self.cleaned_data["releases"]))


class SignatureForm(forms.Form):
    """Take a signature: a tick for each forbidden use, an acceptance and a name.

    Ticks that were made under another version are cleared, and all the typing stays.
    """

    version = forms.IntegerField(widget=forms.HiddenInput)
    agrees = forms.BooleanField(
        label="I accept the covenant and the data use agreement",
        error_messages={"required": "Accept the terms to go on."},
    )
    name = forms.CharField(
        label="Your full name", max_length=150, help_text="Typing it here is your signature."
    )

    def __init__(self, covenant: Covenant, data: Any) -> None:
        self.covenant = covenant
        self.is_outdated = bool(data) and data.get("version") != str(covenant.version)
        if self.is_outdated:
            data = {"version": covenant.version, "name": data.get("name", "")}
        super().__init__(data, initial={"version": covenant.version})
        self.uses = {f"use_{n}": use for n, use in enumerate(covenant.forbidden_uses, start=1)}
        for name, use in self.uses.items():
            self.fields[name] = forms.BooleanField(
                label=use, error_messages={"required": "Renounce this use to go on."}
            )

    def clean(self) -> None:
        if self.is_outdated:
            raise forms.ValidationError(signatures.OUTDATED)

    @property
    def renunciations(self) -> list[forms.BoundField]:
        return [self[name] for name in self.uses]

    @property
    def assent(self) -> signatures.Assent:
        renounced = [use for name, use in self.uses.items() if self.cleaned_data[name]]
        return signatures.Assent(self.covenant, renounced, self.cleaned_data["name"])


class MessageForm(forms.Form):
    text = LinesField(label="Message", rows=3, max_length=LONGEST)


class CommentForm(forms.Form):
    text = LinesField(label="Comment", rows=3, max_length=LONGEST)
    is_for_applicant = forms.BooleanField(label="Send it to the applicant too", required=False)


class VerdictForm(forms.Form):
    """Take a vote or a return, with its reason. The button that is pressed gives the `verdict`."""

    submission = forms.IntegerField(widget=forms.HiddenInput, min_value=1)
    verdict = forms.ChoiceField(choices=[(way, way) for way in ("approve", "reject", "return")])
    reason = LinesField(
        rows=3,
        max_length=LONGEST,
        help_text="The applicant reads it, without your name, if you return the request "
        "or your side wins the vote.",
    )
