"""Put the public forms' labels, errors and refusals into their reader's language."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm

from studies.errors import Refused
from studies.pages import refusals_on
from surveys.language.reader import IN_ENGLISH, Reader


class PublicRefusal(Refused):
    """Refuse with a public phrase, which a page says in its own language and the API in English."""

    def __init__(self, key: str) -> None:
        super().__init__(IN_ENGLISH.say(key))
        self.key = key


@contextmanager
def public_refusals_on(form: BaseForm, reader: Reader) -> Iterator[None]:
    """Show a refusal on the form, in the reader's language if it is a public phrase."""
    with refusals_on(form):
        try:
            yield
        except PublicRefusal as refusal:
            form.add_error(None, reader.say(refusal.key))


def word(form: BaseForm, prefix: str, reader: Reader) -> None:
    """Give each field the label `prefix.name`, the help `prefix.name_help`, and the usual errors.

    Django's own translations are left off, since they would also change the mails that a form
    sets off for the staff.
    """
    # Django fills its errors in with the % operator.
    too_long = reader.say("access.too_long", most="{most}", length="{length}").replace("%", "%%")
    errors = {
        "required": reader.say("access.required"),
        "max_length": too_long.replace("{most}", "%(limit_value)d").replace(
            "{length}", "%(show_value)d"
        ),
        "invalid_choice": reader.say("access.not_a_choice").replace("%", "%%"),
        "null_characters_not_allowed": reader.say("access.unreadable").replace("%", "%%"),
    }
    for name, field in form.fields.items():
        field.error_messages = {**field.error_messages, **errors}
        if reader.has(label := f"{prefix}.{name}"):
            field.label = reader.say(label)
        if reader.has(help_text := f"{prefix}.{name}_help"):
            field.help_text = reader.say(help_text)
