"""What a request gives. A serializer states the JSON types; the page's form holds the rules."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS
from django.forms import BaseForm, MultipleChoiceField
from rest_framework import serializers

from studies.api.errors import invalid, invalid_fields
from studies.api.parser import LARGEST
from tabular.messages import listed

Asked = dict[str, Any]
Form = TypeVar("Form", bound=BaseForm)


def whole(least: int = 0, **more: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=least, max_value=LARGEST, **more)


def optional_text(**more: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, **more)


def one_of(choices: Collection[str], **more: Any) -> serializers.ChoiceField:
    said = {"invalid_choice": choose_among(choices)}
    return serializers.ChoiceField(list(choices), error_messages=said, **more)


def choose_among(choices: Collection[str]) -> str:
    return f"Choose among {listed(choices)}." if choices else "There is nothing to choose yet."


def texts(**more: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **more)


def read(shape: type[serializers.Serializer], given: Mapping[str, Any]) -> Asked:
    """Check what a request gives against its serializer, and return the values.

    An unknown name is refused, since a misspelt choice would otherwise pass for the default.
    """
    serializer = shape(data=given)
    if unknown := [name for name in given if name not in serializer.fields]:
        raise invalid(f"This takes no {listed(unknown)}. It takes {listed(serializer.fields)}.")
    if not serializer.is_valid():
        raise invalid_fields({name: list(_flat(said)) for name, said in serializer.errors.items()})
    return dict(serializer.validated_data)


def valid(form: Form, **renamed: str) -> Form:
    """Check the values with a page's form, or raise its faults as the API's.

    `renamed` gives the API's name for a field of the form, where they differ.
    """
    if form.is_valid():
        return form
    faults = {renamed.get(name, name): _faults(form, name) for name in form.errors}
    if overall := faults.pop(NON_FIELD_ERRORS, None):
        raise invalid(overall[0])
    raise invalid_fields(faults)


def _faults(form: BaseForm, name: str) -> list[str]:
    """Return a field's faults, naming the choices that a page would show as tick boxes."""
    field: Any = form.fields.get(name)
    if isinstance(field, MultipleChoiceField) and form.has_error(name, "invalid_choice"):
        return [choose_among([str(value) for value, _ in field.widget.choices])]
    return list(map(str, form.errors[name]))


def _flat(faults: Any) -> Iterator[str]:
    if isinstance(faults, str):
        yield str(faults)
    else:
        for each in faults.values() if isinstance(faults, dict) else faults:
            yield from _flat(each)
