"""The fields for a sample, groups' personas and prompts of one's own, on the form for a new run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from tabular.errors import InputError
from tabular.messages import listed, quoted

# Governance approves an endpoint for what it does with the items. Other fields could undo that, by
# storing prompts, searching the web or routing them to another provider.
GENERATION_FIELDS = (
    *("reasoning_effort", "reasoning", "thinking", "think", "enable_thinking", "thinking_budget"),
    *("chat_template_kwargs", "verbosity", "top_p", "top_k", "min_p", "stop"),
    *("frequency_penalty", "presence_penalty", "repetition_penalty", "repeat_penalty"),
)


def _area(label: str, example: str, help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 3, "placeholder": example, "spellcheck": "false"})
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text)


@contextmanager
def _as_field_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise forms.ValidationError(str(error)) from None


class OptionsForm(forms.Form):
    """Each field is one of the protocol's. Its modules load NumPy, so they are imported late."""

    personas = _area(
        "Personas for groups",
        "age=18-29: a young adult",
        "One a line: the group, a colon, and whom to answer as. Each is scored against its own "
        "group, beside the plain prompts.",
    )
    limit = forms.IntegerField(label="Limit, in items", required=False, min_value=1)
    seed = forms.IntegerField(label="Seed", required=False, min_value=0, max_value=2**32 - 1)
    system = _area("System prompt", "", "")
    template = _area(
        "Prompt template",
        "{{ text }}\n{{ choices }}\nReply with one number.",
        "In Jinja, with {{ text }} and {{ choices }}.",
    )
    extra_body = _area(
        "Extra request fields", '{"reasoning_effort": "low"}', "In JSON. Put no key here."
    )

    def options(self) -> dict[str, Any]:
        """Return the protocol's fields that were filled in."""
        given = {name: self.cleaned_data.get(name) for name in OptionsForm.base_fields}
        seed = given.pop("seed")
        given["sample_seed"] = given["limit"] and seed
        return {name: each for name, each in given.items() if each}

    @property
    def has_options(self) -> bool:
        return any(self[name].data for name in OptionsForm.base_fields)

    def clean_personas(self) -> dict[str, str]:
        from scoring.engine.personas import require_one_each, split_persona

        lines = list(filter(str.strip, self.cleaned_data["personas"].splitlines()))
        pairs = list(map(split_persona, lines))
        with _as_field_error():
            for line, (group, _) in zip(lines, pairs, strict=True):
                if not group:
                    raise InputError(
                        f"{quoted(line)} names no group. Write it as in: age=18-29: a young adult"
                    )
            require_one_each([group for group, _ in pairs])
        return self._checked("personas", dict(pairs))

    def clean_system(self) -> str:
        return self._checked("system", self.cleaned_data["system"].replace("\r\n", "\n"))

    def clean_template(self) -> str:
        return self._checked("template", self.cleaned_data["template"].replace("\r\n", "\n"))

    def clean_extra_body(self) -> dict[str, Any]:
        from scoring.engine.extra_body import read_extra_body, without_secrets

        with _as_field_error():
            fields = read_extra_body(self.cleaned_data["extra_body"])
        if without_secrets(fields) != fields:
            raise forms.ValidationError(
                "This seems to hold a key or an address, which the site would store. Remove it."
            )
        if others := [name for name in fields if name not in GENERATION_FIELDS]:
            raise forms.ValidationError(
                f"The site does not send {listed(others)}, which could change where the items go. "
                f"It sends {', '.join(GENERATION_FIELDS)}."
            )
        return fields

    @staticmethod
    def _checked(name: str, value: Any) -> Any:
        from scoring.engine.protocol import Protocol

        with _as_field_error():
            Protocol(**{name: value})
        return value
