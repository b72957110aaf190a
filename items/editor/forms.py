"""A wording as editors type it, and the form for a new item."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from django import forms

from items.editor.option_lines import rows_from_lines
from items.editor.option_rows import OptionRows, Row, filled_lines, posted_rows, rows_of
from items.editor.twin_choice import twin_coded, why_no_twin
from items.kinds import USUAL
from items.kinds.base import Detail, Kind
from items.models import Item
from items.option_marks import KEY, Mark, mark_of
from items.scales import NONE, OFF_SCALE, ORDERED, option_scale
from items.sources.models import Source
from items.topics.limits import MAX_NAME_LENGTH
from items.wording import DIFFICULTIES, MAX_PASSAGE_LENGTH, MAX_TEXT_LENGTH, Wording, options_fault
from studies.forms import LinesField
from studies.models import Study
from tabular.messages import listed

LATEST_ITEMS = 50
# A check's page holds its twin's rows under the first name, and a tick to take them as the second.
TWINS, TAKES_TWINS = "twins", "takes_twins"


class WordingForm(forms.Form):
    """Take a wording from a page, with a row for each option, or from the API, as lines."""

    text = LinesField(label="Wording", rows=3, max_length=MAX_TEXT_LENGTH)
    options = forms.Field(required=False)
    difficulty = forms.ChoiceField(
        label="Expected difficulty",
        required=False,
        choices=[("", "Choose one"), *((name, name.capitalize()) for name in DIFFICULTIES)],
    )
    rationale = LinesField(
        rows=2,
        required=False,
        max_length=MAX_TEXT_LENGTH,
        help_text="Why the key is right. Respondents do not see this.",
    )
    passage = LinesField(
        label="Supporting passage",
        help_text="If the item has a source, quote it word for word.",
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
        self.before, self.kind, self.mark = before, kind, mark_of(kind)
        self.present = asdict(before) | {"options": "\n".join(before.options)}
        self.present |= {each.name: each.written(before) for each in kind.details}
        del self.present["details"]
        rows = rows_of(kind, before)
        initial = self.present | {"options": rows} | more.pop("initial", {})
        self.takes_twins = bool(kind.has_twin and data and data.get(TAKES_TWINS))
        if data and self.takes_twins:
            data = dict(data.items()) | {ORDERED: data.get(f"{TWINS}-{ORDERED}", "")}
        super().__init__(data, initial=initial, **more)
        for name in self.fields.keys() & asdict(before).keys() - {"text", "options", *kind.fields}:
            del self.fields[name]
        self.details = [d for d in kind.details if not (self.mark and d.name == self.mark.name)]
        self.fields |= {detail.name: _field_of(detail) for detail in self.details}
        if kind.has_scale:
            self.order_fields(["twin", "text", "options", *(each.name for each in kind.details)])
        self.fields["text"].widget.attrs["rows"] = kind.text_rows
        # What the API said of the mark, as it is stored, or why that could not be read.
        self._stated_mark: str | None = None
        self._misread = ""
        if kind.option_count == 0:
            del self.fields["options"]
            return
        field = self.fields["options"]
        field.widget, field.help_text = OptionRows(kind, before), _advice(self.mark)
        is_sent = any(name.startswith("options") for name in self.data)
        field.widget.rows = self._sent_rows() if is_sent else rows

    def _sent_rows(self) -> tuple[Row, ...]:
        if "options" not in self.data:
            name = TWINS if self.takes_twins else "options"
            return posted_rows(self.data, name, self.before.options)
        try:
            rows, self._stated_mark = rows_from_lines(self.data, self.kind, self.before)
        except ValueError as error:
            self._misread = f"{str(error)[0].upper()}{str(error)[1:]}."
            return tuple(map(Row, filled_lines(self.data["options"])))
        return rows

    def clean_options(self) -> tuple[Row, ...]:
        if self._misread:
            raise forms.ValidationError(self._misread, code="mark")
        sent: tuple[Row, ...] = self["options"].data
        rows = tuple(row for row in sent if row.text)
        options = tuple(row.text for row in rows)
        if any("\0" in option for option in options):
            raise forms.ValidationError("An option holds a null character.")
        # A table may have brought options that could not be typed, and they can stay as they are.
        if (options != self.before.options or not options) and (fault := options_fault(options)):
            raise forms.ValidationError(fault)
        marked = sum(row.is_marked for row in rows)
        if self.mark and self.mark.is_single and not marked:
            had_one = self.mark.numbers(self.before) and self._stated_mark is None
            is_cleared = self.data.get("options-mark") == ""
            if self.kind.has_key or rows != sent or (had_one and not is_cleared):
                raise forms.ValidationError(
                    f"Mark {self.mark.noun} beside its option.", code="mark"
                )
        if self.mark and self.mark.is_single and marked > 1:
            raise forms.ValidationError(f"Only one option can be {self.mark.noun}.")
        if self.mark and not self.mark.is_single and marked and len(rows) - marked < 2:
            raise forms.ValidationError("At least two options must stay on the scale.")
        return rows

    def clean(self) -> dict[str, Any]:
        if not self.errors and (fault := self.kind.fault_of(self.wording())):
            self.add_error("options" if "options" in self.fields else "text", fault)
        return self.cleaned_data

    @property
    def api_names(self) -> dict[str, str]:
        """Return the API's name for a fault in the mark, which a page shows among the options."""
        return (
            {"options": self.mark.name} if self.mark and self.has_error("options", "mark") else {}
        )

    def wording(self) -> Wording:
        typed = {name: self.cleaned_data.get(name, "") for name in self.changed_data}
        parts = {name: typed[name] for name in ("text", *self.kind.fields) if name in typed}
        details = {each.name: typed[each.name] for each in self.details if each.name in typed}
        wording = replace(self.before, **parts, details=self.before.details | details)
        if rows := self.cleaned_data.get("options"):
            wording = self._with_rows(wording, rows)
        return replace(wording, details={name: d for name, d in wording.details.items() if d})

    def _with_rows(self, wording: Wording, rows: Sequence[Row]) -> Wording:
        wording = replace(wording, options=tuple(row.text for row in rows))
        marked = [n for n, row in enumerate(rows, start=1) if row.is_marked]
        if self.mark is None:
            return wording
        if self.mark.name == KEY:
            return replace(wording, answer=marked[0])
        if self._stated_mark is not None:
            stored = self._stated_mark
        elif self.mark.is_single:
            stored = "".join(map(str, marked))
        else:
            stored = self._off_scale(wording, marked)
        return replace(wording, details=wording.details | {self.mark.name: stored})

    def _off_scale(self, wording: Wording, ticked: list[int]) -> str:
        """Return what to declare as off the scale, which is nothing if the labels tell the same.

        A new option such as Don't know needs no tick.
        """
        if "options" not in self.changed_data and OFF_SCALE in self.before.details:
            return self.before.details[OFF_SCALE]
        undeclared = replace(wording, details=wording.details | {OFF_SCALE: ""})
        recognised = {place + 1 for place in option_scale(undeclared).off}
        new = {n for n in recognised if wording.options[n - 1] not in self.before.options}
        off = set(ticked) if self.takes_twins else {*ticked, *new}
        if off == recognised and OFF_SCALE not in self.before.details:
            return ""
        return ";".join(map(str, sorted(off))) or NONE

    def typed(self) -> dict[str, Any]:
        """Return only what the editor changed, to lay over a newer wording."""
        was_shown = "text" in self.data
        return {name: self[name].value() for name in self.changed_data} if was_shown else {}


class NewItemForm(WordingForm):
    topic = forms.CharField(
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="Optional: choose one of the study’s topics, or name a new one.",
        widget=forms.TextInput({"list": "topics"}),
    )
    source = forms.CharField(
        required=False,
        help_text="Optional: words from a source’s title. The passage is checked against it.",
        widget=forms.TextInput({"list": "sources"}),
    )
    twin = forms.CharField(widget=forms.HiddenInput)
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
            for name in ("options", ORDERED):  # It is answered on its twin's scale.
                del self.fields[name]
        if kind.needs_expert:
            for name in ("rationale", "difficulty"):
                self.fields[name].required = True
                self.fields[name].help_text = f"Required. {self.fields[name].help_text}".strip()
            self.order_fields(["text", "options", "difficulty", "rationale", "source", "passage"])
        elif "source" in self.fields and "passage" in self.fields:
            self.fields["passage"] = self.fields.pop("passage")  # It follows its source.

    def clean(self) -> dict[str, Any]:
        has_source = self.kind.needs_expert and self.cleaned_data.get("source")
        if has_source and self.cleaned_data.get("passage") == "":
            self.add_error("passage", "Quote the words of the source that support the key.")
        return super().clean()

    def clean_twin(self) -> Item:
        code = self.cleaned_data["twin"]
        if not (twin := twin_coded(self.study, code)):
            raise forms.ValidationError(f"No value item has the code {code}.")
        if reason := why_no_twin(twin):
            raise forms.ValidationError(reason)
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


def _advice(mark: Mark | None) -> str:
    if mark is None:
        return "You can paste several lines at once."
    if not mark.is_single:
        return (
            "An option that is off the scale takes no side and stands last. "
            "Don’t know, Refused and the like are recognised when you add them."
        )
    meaning = "the answer that counts as right" if mark.name == KEY else "on the counted pole"
    return f"Mark {mark.noun}, which is {meaning}. You can paste several lines at once."


def _field_of(detail: Detail) -> forms.Field:
    common: dict[str, Any] = {"label": detail.label, "help_text": detail.help, "required": False}
    if detail.choices:
        labels = detail.choice_labels or ("None", *detail.choices)
        choices = list(zip(("", *detail.choices), labels, strict=True))
        return forms.ChoiceField(choices=choices, **common)
    if detail.rows > 1:
        return LinesField(rows=detail.rows, max_length=MAX_TEXT_LENGTH, **common)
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
