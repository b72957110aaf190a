"""Define the transparency statement, the signature, and what staff write."""

from typing import Any
from uuid import uuid4

from django import forms
from django.utils.html import format_html

from governance import public_forms
from governance.applications import signatures
from governance.applications.models import Submission
from governance.applications.submissions import Statement
from governance.covenant.models import Covenant
from governance.releases import visibility
from governance.releases.models import Release
from studies.forms import LinesField
from studies.models import Study
from surveys.language.reader import IN_ENGLISH, Reader

LONGEST = 4000


class StatementForm(forms.Form):
    title = forms.CharField(max_length=200)
    affiliation = forms.CharField(max_length=200)
    summary = LinesField(rows=3, max_length=600)
    intended_use = LinesField(rows=5, max_length=LONGEST)
    safeguards = LinesField(rows=5, max_length=LONGEST)
    community_benefit = LinesField(rows=5, max_length=LONGEST)
    oversight = LinesField(rows=2, max_length=LONGEST, required=False)
    releases = forms.ModelMultipleChoiceField(
        Release.objects.none(), widget=forms.CheckboxSelectMultiple
    )
    nonce = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)

    def __init__(
        self, study: Study, data: Any, *, initial: dict[str, Any], reader: Reader = IN_ENGLISH
    ) -> None:
        super().__init__(data, initial=initial)
        self.is_draft = bool(data and "draft" in data)
        public_forms.word(self, "access.statement", reader)
        releases: Any = self.fields["releases"]
        releases.label_from_instance = lambda each: reader.say("site.release", version=each.version)
        releases.queryset = visibility.published(study)
        releases.error_messages |= {
            "required": reader.say("access.choose_release"),
            "invalid_choice": reader.say("access.release_gone").replace("%", "%%"),
        }
        for field in self.fields.values():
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
    agrees = forms.BooleanField()
    name = forms.CharField(max_length=150)

    def __init__(self, covenant: Covenant, data: Any, reader: Reader = IN_ENGLISH) -> None:
        self.covenant, self.reader = covenant, reader
        self.is_outdated = bool(data) and data.get("version") != str(covenant.version)
        if self.is_outdated:
            data = {"version": covenant.version, "name": data.get("name", "")}
        super().__init__(data, initial={"version": covenant.version})
        public_forms.word(self, "access.signature", reader)
        self.fields["agrees"].error_messages["required"] = reader.say("access.must_accept")
        self.uses = {f"use_{n}": use for n, use in enumerate(covenant.forbidden_uses, start=1)}
        for name, use in self.uses.items():
            self.fields[name] = forms.BooleanField(
                label=format_html("<span {}>{}</span>", reader.original_attributes, use),
                error_messages={"required": reader.say("access.must_renounce")},
            )

    def clean(self) -> None:
        if self.is_outdated:
            raise forms.ValidationError(self.reader.say("access.outdated"))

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
