"""Put the public pages' phrases, figures and items into their reader's language."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.urls import reverse
from django.utils import formats, translation
from django.utils.html import conditional_escape, escape, format_html
from django.utils.safestring import SafeString, mark_safe

from items.translations.languages import LANGUAGES
from studies.models import Study
from surveys.language import public_phrases, voice
from surveys.language.voice import ENGLISH

PARAMETER = "lang"
# These hold no sentence, so they take the direction of what is around them.
JOINERS = ("site.percent", "site.and")
LINK = re.compile(r"\[([^\[\]]+)\]")


@dataclass(frozen=True)
class Wording:
    """Hold an item's text and options, and the language that they are in."""

    text: str
    options: list[str]
    language: str

    @property
    def attributes(self) -> SafeString:
        """Return `lang` and `dir` for the element that holds these words."""
        return attributes_of(self.language)


@dataclass(frozen=True)
class Reader:
    """Say things in one language. Without arguments, it speaks the built-in English."""

    language: str = ENGLISH
    original: str = ENGLISH  # the language in which the study wrote its own texts
    own_phrases: Mapping[str, str] = field(default_factory=dict)  # the study's, by key
    translations: Mapping[str, str] = field(default_factory=dict)  # of its texts, by original
    is_in_links: bool = False

    def say(self, key: str, /, **values: object) -> str:
        """Return a phrase as plain text, with each `{name}` replaced by its value.

        `count` chooses between a phrase's `one` and `other`, and is written as a number.
        """
        phrase, values = self._phrase(key, values)
        return voice.fill(LINK.sub(r"\1", phrase) if "href" in values else phrase, **values)

    def html(self, key: str, /, **values: object) -> SafeString:
        """Return a phrase as HTML, escaping it and its values.

        With `href`, the words that the phrase has in square brackets become a link.
        """
        phrase, values = self._phrase(key, values)
        phrase = escape(phrase)
        if "href" in values:
            phrase = LINK.sub(r'<a href="{href}">\1</a>', phrase)
        escaped = {name: conditional_escape(str(value)) for name, value in values.items()}
        return mark_safe(voice.fill(phrase, **escaped))

    def has(self, key: str) -> bool:
        """Return whether there is a phrase with this key."""
        return key in self._phrases or f"{key}.other" in self._phrases

    def of(self, original: str) -> str:
        """Return the study's translation of a text that it wrote, or else the text itself."""
        return self.translations.get(original, original)

    def marked(self, original: str) -> SafeString:
        """Return `of(original)` as HTML, marked with its language if that is not the page's."""
        language = self.language if original in self.translations else self.original
        if language == self.page_language:
            return escape(self.of(original))
        return format_html("<span {}>{}</span>", attributes_of(language), self.of(original))

    def item(self, record: Mapping[str, Any]) -> Wording:
        """Return a released item's approved translation, or else its original wording."""
        for each in record.get("translations") or ():
            if each["language"] == self.language:
                return Wording(each["text"], list(each["options"] or ()), self.language)
        return Wording(record["text"], list(record["options"] or ()), self.original)

    def number(self, value: float, places: int = 0) -> str:
        """Return a number, rounded, with the language's separators and a true minus sign."""
        rounded = f"{value:z.{places}f}"
        with translation.override(self.page_language):
            return formats.number_format(rounded, force_grouping=True).replace("-", "−")

    def percent(self, share: float, places: int = 0) -> str:
        """Return a share between 0 and 1 as a percentage."""
        return self.say("site.percent", number=self.number(100 * share, places))

    def date(self, day: date | str) -> str:
        """Return a date, or one in ISO format, with its month as a word."""
        day = date.fromisoformat(day[:10]) if isinstance(day, str) else day
        with translation.override(self.page_language):
            return formats.date_format(day, "j F Y" if self.page_language == ENGLISH else None)

    def listed(self, names: Iterable[str]) -> str:
        """Return names as plain text in the form "a, b and c"."""
        *most, last = list(names) or [""]
        return self.say("site.and", most=", ".join(most), last=last) if most else last

    def url(self, name: str, /, *arguments: object, **query: object) -> str:
        """Return a named route's address, keeping the language. Empty values are left out."""
        return self.keep(reverse(name, args=arguments), **query)

    def keep(self, address: str, /, **query: object) -> str:
        """Return an address on this site with the language, and any further values, added."""
        parts = urlsplit(address)
        query = dict(parse_qsl(parts.query)) | query
        if self.is_in_links:
            query[PARAMETER] = self.language
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return parts._replace(query=urlencode(given)).geturl()

    @cached_property
    def page_language(self) -> str:
        """Return the page's language, which is English until most of its frame is translated."""
        frame = {key for key in public_phrases.built_in(ENGLISH) if key.startswith("site.")}
        translated = frame & {*public_phrases.built_in(self.language), *self.own_phrases}
        return self.language if 2 * len(translated) > len(frame) else ENGLISH

    @property
    def attributes(self) -> SafeString:
        """Return `lang` and `dir` for the page."""
        return attributes_of(self.page_language)

    @property
    def original_attributes(self) -> SafeString:
        """Return `lang` and `dir` for a text of the study's that is never translated."""
        return attributes_of(self.original)

    @cached_property
    def _phrases(self) -> dict[str, str]:
        built_in = public_phrases.built_in
        return {**built_in(ENGLISH), **built_in(self.language), **self.own_phrases}

    def _phrase(self, key: str, values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if isinstance(count := values.get("count"), int | float):
            values = values | {"count": self.number(count)}
            if key not in self._phrases:
                key += ".one" if values["count"] == "1" else ".other"
        phrase = self._phrases[key]
        if self._is_right_to_left and key not in self.own_phrases and key not in JOINERS:
            phrase = f"\N{LEFT-TO-RIGHT ISOLATE}{phrase}\N{POP DIRECTIONAL ISOLATE}"
        return phrase, values

    @cached_property
    def _is_right_to_left(self) -> bool:
        """Say whether a phrase that is still in English needs its direction kept."""
        return self.page_language != ENGLISH and LANGUAGES[self.page_language].direction == "rtl"


IN_ENGLISH = Reader()


def reader_of(study: Study, language: str, *, is_in_links: bool = False) -> Reader:
    """Load the words of a study's public pages in one language, with one query."""
    rows = list(study.phrases.filter(language=language).values_list("key", "original", "text"))
    return Reader(
        language,
        study.language,
        own_phrases={key: text for key, _, text in rows if key},
        translations={original: text for key, original, text in rows if not key},
        is_in_links=is_in_links or language != study.language,
    )


def attributes_of(language: str) -> SafeString:
    """Return the `lang` and `dir` attributes of a language."""
    known = LANGUAGES.get(language)
    return format_html('lang="{}" dir="{}"', language, known.direction if known else "auto")
