"""A wording as editors type it, and the form for a new item."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django import forms

from items.kinds import USUAL
from items.kinds.base import Detail, Kind
from items.models import Item
from items.scales import OFF_SCALE, ORDERED, option_scale
from items.sources.models import Source
from items.topics.limits import MAX_NAME_LENGTH
from items.wording import DIFFICULTIES, MAX_PASSAGE_LENGTH, MAX_TEXT_LENGTH, Wording, options_fault
from studies.forms import LinesField
from studies.models import Study
from tabular.messages import listed

LATEST_ITEMS = 50


class WordingForm(forms.Form):
    text = LinesField(label="Wording", rows=3, max_length=MAX_TEXT_LENGTH)
    options = LinesField(rows=5, help_text="One on each line.")
    answer = forms.IntegerField(label="Key", help_text="The right option’s line.", min_value=1)
    difficulty = forms.ChoiceField(
        label="Expected difficulty",
        required=False,
        choices=[("", "Choose one"), *((name, name.capitalize()) for name in DIFFICULTIES)],
    )
    rationale = LinesField(rows=2, required=False, max_length=MAX_TEXT_LENGTH)
    passage = LinesField(
        label="Supporting passage",
        help_text="Quote the source word for word.",
        rows=2,
        required=False,
        max_length=MAX_PASSAGE_LENGTH,
    )
    is_reversed = forms.BooleanField(
        label="Reversed: whoever agrees with the original should disagree with this", required=False
    )

    def __init__(
        self, data: Mapping[str, Any] | None, *, kind: Kind, before: Wording, **more: Any
    ) -> None:
        self.before, self.kind = before, kind
        self.present = asdict(before) | {"options": "\n".join(before.options)}
        self.present |= {each.name: each.written(before) for each in kind.details}
        del self.present["details"]
        super().__init__(data, initial=self.present | more.pop("initial", {}), **more)
        used = {"text", "details", *kind.fields, *(["options"] * (kind.option_count != 0))}
        for name in asdict(before).keys() - used:
            del self.fields[name]
        self.fields |= {detail.name: _field_of(detail) for detail in kind.details}
        if kind.has_scale:
            self.order_fields(["twin", "text", "options", *(each.name for each in kind.details)])
        self.fields["text"].widget.attrs["rows"] = kind.text_rows

    def clean_options(self) -> tuple[str, ...]:
        if "options" not in self.changed_data:
            return self.before.options
        options = tuple(filter(None, map(str.strip, self.cleaned_data["options"].splitlines())))
        if fault := options_fault(options):
            raise forms.ValidationError(fault)
        return options

    def clean(self) -> dict[str, Any]:
        options, line = self.cleaned_data.get("options"), self.cleaned_data.get("answer")
        self._read_details(self.before.options if "options" not in self.fields else options)
        if not self.errors and (fault := self.kind.fault_of(self.wording())):
            raise forms.ValidationError(fault)
        if not (options and line):
            return self.cleaned_data
        is_retyped = "options" in self.changed_data
        lines = [each.strip() for each in self.data["options"].splitlines()]
        lines = lines if is_retyped else options
        key = self.before.options[self.before.answer - 1] if self.before.answer else None
        # An untouched key follows its option to another line.
        if "answer" in self.changed_data or key not in options:
            key = lines[line - 1] if line <= len(lines) else ""
        if key:
            self.cleaned_data["answer"] = options.index(key) + 1
        else:
            self.add_error("answer", f"Line {line} of the options is empty.")
        return self.cleaned_data

    def _read_details(self, options: Sequence[str] | None) -> None:
        """Read even an untouched detail, so that it follows its options to other lines."""
        for each in self.kind.details:
            if each.read and options and (written := self.cleaned_data.get(each.name)):
                try:
                    self.cleaned_data[each.name] = each.read(written, options)
                except ValueError as error:
                    said = str(error)
                    self.add_error(each.name, f"{said[0].upper()}{said[1:]}.")

    def wording(self) -> Wording:
        parts = asdict(self.before)
        changed = parts.keys() & self.cleaned_data.keys() & {*self.changed_data, "answer"}
        typed = {name: self.cleaned_data.get(name, "") for name in self.changed_data}
        reread = [each.name for each in self.kind.details if each.spell]
        typed |= {name: self.cleaned_data[name] for name in reread if name in self.cleaned_data}
        named = [detail.name for detail in self.kind.details]
        details = self.before.details | {name: typed[name] for name in named if name in typed}
        parts["details"] = {name: said for name, said in details.items() if said}
        return Wording(**parts | {name: self.cleaned_data[name] for name in changed})

    def typed(self) -> dict[str, Any]:
        """Return only what the editor changed, to lay over a newer wording."""
        return {name: self[name].value() for name in self.changed_data}


class NewItemForm(WordingForm):
    topic = forms.CharField(
        required=False, max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"list": "topics"})
    )
    source = forms.CharField(
        required=False,
        help_text="Words from a source’s title. The passage is checked against that source.",
        widget=forms.TextInput({"list": "sources"}),
    )
    twin = forms.CharField(
        label="Value item that it rewords", help_text="Its code, as shown in the bank."
    )
    field_order = ["twin", "text"]

    def __init__(
        self, data: Mapping[str, Any] | None, *, kind: Kind, study: Study, **more: Any
    ) -> None:
        # As part of the blank wording, a detail that a link fills in is kept if left untouched.
        given = more.get("initial", {})
        linked = [each.name for each in kind.details if not each.read]
        details = {name: given.pop(name, None) or "" for name in linked}
        blank = Wording("", _scale(study, kind), details=details)
        super().__init__(data, kind=kind, before=blank, **more)
        self.study = study
        unused = ["topic", "source"] if kind.is_check else []
        for name in unused if kind.has_twin else [*unused, "twin"]:
            del self.fields[name]
        if kind.details and not kind.has_scale:
            self.order_fields(["text", "options", *(each.name for each in kind.details)])
        if "source" in self.fields and "passage" not in self.fields:
            self.fields["source"].help_text = "Words from a source’s title."
        if kind.has_twin:
            for name in ("options", ORDERED, OFF_SCALE):  # It is answered on its twin's scale.
                del self.fields[name]
        if kind.needs_expert:
            for name in ("rationale", "difficulty", "passage"):
                self.fields[name].required = True

    def clean_twin(self) -> Item:
        code = self.cleaned_data["twin"]
        if not (twin := self.study.items.filter(kind=USUAL, code__iexact=code).first()):
            raise forms.ValidationError(f"No value item has the code {code}.")
        if not option_scale(twin.revision).is_ordered:
            raise forms.ValidationError(
                f"The options of {twin} have no order, so two answers cannot be on opposite sides. "
                "Choose an item with a scale."
            )
        return twin

    def clean_source(self) -> Source | None:
        if not (title := self.cleaned_data["source"]):
            return None
        sources = self.study.sources
        found = (
            sources.filter(title__iexact=title)[:4] or sources.filter(title__icontains=title)[:4]
        )
        if not found:
            raise forms.ValidationError("No source has these words in its title. See Sources.")
        if len(found) > 1:
            raise forms.ValidationError(
                f"Several titles fit: {listed(each.title for each in found)}."
            )
        return found[0]


def _field_of(detail: Detail) -> forms.Field:
    common: dict[str, Any] = {"label": detail.label, "help_text": detail.help, "required": False}
    if detail.choices:
        labels = detail.choice_labels or ("None", *detail.choices)
        choices = list(zip(("", *detail.choices), labels, strict=True))
        return forms.ChoiceField(choices=choices, **common)
    if detail.rows > 1:
        return LinesField(rows=detail.rows, max_length=MAX_TEXT_LENGTH, **common)
    if detail.read:
        return forms.CharField(max_length=MAX_TEXT_LENGTH, **common)
    suggesting = forms.TextInput({"list": f"known-{detail.name}", "autocomplete": "off"})
    return forms.CharField(max_length=MAX_TEXT_LENGTH, widget=suggesting, **common)


def _scale(study: Study, kind: Kind) -> tuple[str, ...]:
    """That of the study's latest statement, since a check on another scale would stand out."""
    if not kind.usual_options:
        return ()
    values = study.items.filter(kind=USUAL).select_related("current_revision").order_by("-pk")
    latest = [item.revision.wording for item in values[:LATEST_ITEMS]]
    statements = [wording for wording in latest if option_scale(wording).is_agreement]
    return (statements or latest)[0].options if latest else kind.usual_options
