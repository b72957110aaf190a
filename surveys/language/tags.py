"""Put the words of a respondent, or of a public page's reader, into templates."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django import template
from django.template import Context
from django.utils.html import format_html

from items.translations.languages import LANGUAGES, Language
from surveys.language import choice, voice
from surveys.language.reader import IN_ENGLISH, PARAMETER, Reader, Wording

register = template.Library()


@register.filter
def said(text: str, spoken: voice.Voice | Reader) -> str:
    """Return a text that the study wrote, in the respondent's language."""
    return spoken.of(text)


@register.filter
def in_english(text: str) -> str:
    """Return a text that is always in English, such as a persona, marked as that."""
    return format_html("<span {}>{}</span>", IN_ENGLISH.attributes, text)


@register.filter
def as_code(text: str) -> str:
    """Return a command or a digest as code, to be a phrase's value."""
    return format_html('<code dir="ltr">{}</code>', text)


@register.simple_tag(takes_context=True)
def say(context: Context, key: str, /, **values: object) -> str:
    """Return a public phrase, with its values escaped."""
    return _reader(context).html(key, **values)


@register.simple_tag(takes_context=True)
def own(context: Context, text: str) -> str:
    """Return a text that the study wrote, translated or else marked with its language."""
    return _reader(context).marked(text)


@register.simple_tag(takes_context=True)
def wording(context: Context, record: Mapping[str, Any]) -> Wording:
    """Return a released item's text and options."""
    return _reader(context).item(record)


@register.simple_tag(takes_context=True)
def number(context: Context, value: float, places: int = 0) -> str:
    """Return a number as the reader's language writes it."""
    return _reader(context).number(value, places)


@register.simple_tag(takes_context=True)
def percent(context: Context, share: float, places: int = 0) -> str:
    """Return a share between 0 and 1 as a percentage."""
    return _reader(context).percent(share, places)


@register.simple_tag(takes_context=True)
def day(context: Context, value: date | str) -> str:
    """Return a date as the reader's language writes it."""
    return _reader(context).date(value)


@register.simple_tag(takes_context=True)
def link(context: Context, name: str, /, *arguments: object, **query: object) -> str:
    """Return a route's address, keeping the reader's language."""
    return _reader(context).url(name, *arguments, **query)


@register.simple_tag(takes_context=True)
def keep_language(context: Context) -> str:
    """Return the hidden field that keeps the reader's language through a GET form."""
    if not (reader := _reader(context)).is_in_links:
        return ""
    return format_html('<input type="hidden" name="{}" value="{}">', PARAMETER, reader.language)


@register.simple_tag(takes_context=True)
def visitor(context: Context) -> Reader:
    """Return the reader of a page that belongs to no study, in one of the built-in languages."""
    request, codes = context["request"], voice.built_in_languages()
    picked = choice.of_address(request, codes)
    language = picked or choice.of_phone(request, codes) or voice.ENGLISH
    return Reader(language, is_in_links=bool(picked))


@register.simple_tag
def built_in_languages() -> list[Language]:
    """Return the languages whose phrases ship."""
    return [LANGUAGES[code] for code in voice.built_in_languages()]


def _reader(context: Context) -> Reader:
    """Return the template's `reader`, or else the request's. Staff pages have neither."""
    request = getattr(context, "request", None)
    reader = context.get("reader") or getattr(request, "reader", None)
    return reader if isinstance(reader, Reader) else IN_ENGLISH
