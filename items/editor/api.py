"""A wording as JSON, and as the editors' form takes it."""

from rest_framework import serializers

from items.editor.forms import WordingForm
from items.editor.option_lines import STATED
from items.wording import DIFFICULTIES
from studies.api.errors import invalid_fields
from studies.api.inputs import Asked, one_of, optional_text, texts, whole
from tabular.messages import listed


class WordingSerializer(serializers.Serializer):
    text = serializers.CharField(required=False)
    options = texts(required=False)
    answer = whole(1, required=False, allow_null=True, help_text="The key, counted from 1.")
    rationale = optional_text()
    difficulty = one_of(DIFFICULTIES, required=False, allow_blank=True)
    passage = optional_text(help_text="The source’s words that support the item.")
    is_reversed = serializers.BooleanField(required=False)
    details = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="What only its kind has, such as a value item’s `ordered` and `off_scale`, named "
        "as in an items table.",
    )

    def validate_options(self, options: list[str]) -> list[str]:
        if any(len(option.splitlines()) > 1 for option in options):
            raise serializers.ValidationError("An option cannot hold a line break.")
        return options


def filled_in(form: WordingForm, given: Asked) -> Asked:
    """Return the data for this unbound form, with `given` in the place of what it holds."""
    given, item = dict(given), f"A {form.kind.name} item"
    details = given.pop("details", {})
    if unknown := sorted(details.keys() - {each.name for each in form.kind.details}):
        raise invalid_fields({"details": [f"{item} has no {listed(unknown)}."]})
    taken = {*form.fields, *form.kind.fields}
    if unused := [name for name, said in given.items() if said and name not in taken]:
        raise invalid_fields({name: [f"{item} takes none."] for name in unused})
    if "options" in given:
        given["options"] = "\n".join(given["options"])
    return form.present | given | details | {STATED: [*given, *details]}
