"""Check the staff's own words for a finding: no number that it lacks, and no controlled item.

Whether the words say what the figures say is for governance to judge.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from governance.releases.models import Release
from items.models import Revision
from items.translations.models import Translation
from studies.words import plain, words_of

LONGEST = 300
# So many words in a row make a quotation. A shorter item is quoted by giving it whole.
QUOTATION = 6
SHORTEST_ITEM = 3

# "One" and "un" are left out, since they are seldom figures. "One in four" is caught by "four".
_NUMBER_WORDS = {
    "en": "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
    "ninety hundred hundreds thousand thousands million millions dozen dozens half third thirds "
    "quarter quarters fourth fourths fifth fifths sixth sixths seventh sevenths eighth eighths "
    "ninth ninths tenth tenths twice double triple",
    "es": "cero dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince "
    "dieciseis diecisiete dieciocho diecinueve veinte veintiuno veintiun veintidos veintitres "
    "veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve treinta cuarenta "
    "cincuenta sesenta setenta ochenta noventa cien cientos mil miles millon millones docena "
    "mitad tercio tercios tercera cuarto cuartos cuarta cuartas quinto quintos quinta quintas "
    "decima decimas doble triple",
}
_NUMBER = re.compile(r"(\d+(?:[.,\u066b\u066c]\d+)*)(\s*(?:[%\u066a]|per ?cent\b|por ciento\b))?")
# Persian and the scripts of India are spelt with these two invisible characters.
_JOINERS = "\u200c\u200d"


def tidy(text: str) -> str:
    """Return a text on one line, without the invisible characters that can reorder its digits."""
    kept = (
        each
        for each in " ".join(text.split())
        if each in _JOINERS or unicodedata.category(each) not in ("Cc", "Cf", "Cs")
    )
    return " ".join("".join(kept).split())


def unsupported_number(text: str, language: str, given: Iterable[str]) -> str:
    """Return the first number in `text` that none of the `given` texts has, or "" if none is new.

    A percentage must be given as one, so that a margin of 5 points does not allow "5%".
    """
    source = " | ".join(given)
    known = {(digits, is_share) for _, digits, is_share in _numbers(source)}
    known |= {(digits, False) for digits, _ in known}
    for typed, digits, is_share in _numbers(text):
        if (digits, is_share) not in known:
            return typed
    for each in text:
        if unicodedata.category(each) in ("No", "Nl") and each not in source:
            return each
    spelt = set(_NUMBER_WORDS.get(language.partition("-")[0], "").split()) - set(_words(source))
    return next((word for word in _words(text) if word in spelt), "")


def _numbers(text: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each number as it was typed, in ASCII digits, and whether it is a percentage."""
    for found in _NUMBER.finditer(plain(_unjoined(text))):
        digits = "".join(str(unicodedata.decimal(each, ".")) for each in found[1])
        yield found[0], digits, bool(found[2])


def _unjoined(text: str) -> str:
    return re.sub(f"[{_JOINERS}]", "", text)


def _words(text: str) -> list[str]:
    return words_of(_unjoined(text))


def quotation(text: str, controlled: Iterable[str], public: str) -> str:
    """Return words that `text` takes from a controlled text and that `public` lacks, or "".

    The controlled texts and `public` are as `spaced` gives them.
    """
    words = _words(text)
    whole = f" {' '.join(words)} "
    runs = (" ".join(words[at : at + QUOTATION]) for at in range(len(words) - QUOTATION + 1))
    private = [f" {run} " for run in runs if f" {run} " not in public]
    for each in controlled:
        if SHORTEST_ITEM < each.count(" ") <= QUOTATION and each in whole and each not in public:
            return each.strip()
        for run in private:
            if run in each:
                return run.strip()
    return ""


def spaced(text: str) -> str:
    """Return a text's words without case, accents or punctuation, with a space around each."""
    return f" {' '.join(_words(text))} "


class Checker:
    """Check rewordings for one release. The study's items are read once, and only if needed."""

    def __init__(self, release: Release) -> None:
        self.release = release

    def fault(self, text: str, language: str, *, given: Sequence[str], figure: str) -> str:
        """Return why `text` cannot stand for a finding, or "" if it can.

        Args:
            text: The staff's words, tidied.
            language: The language that they are in.
            given: All that the finding itself says: its sentences, figures and item.
            figure: The finding's figures in one line, for the message.
        """
        if len(text) > LONGEST:
            return f"This has {len(text):,} characters. Shorten it to {LONGEST}."
        if number := unsupported_number(text, language, given):
            return (
                f"“{number}” is not among this finding’s figures. Give a figure in digits as it "
                f"stands here, or leave it out: {figure}"
            )
        controlled, public = self._texts
        if quoted := quotation(text, controlled, "|".join([public, *map(spaced, given)])):
            return (
                f"The words “{quoted}” are from an item that is not in the public sample. "
                "Say it another way."
            )
        return ""

    @cached_property
    def _texts(self) -> tuple[list[str], str]:
        """Return every wording of the items outside the public sample, and all that is public."""
        study, sample = self.release.study, set(self.release.sample)
        revisions = Revision.objects.filter(item__study=study)
        translations = Translation.objects.filter(revision__item__study=study)
        controlled, public = set[str](), {study.name, study.community, study.persona}
        for code, text, options in (
            *revisions.values_list("item__code", "text", "options"),
            *translations.values_list("revision__item__code", "text", "options"),
        ):
            (public if code in sample else controlled).add(text)
            # A short option, such as "Neither agree nor disagree", gives no item away.
            long = (each for each in options if code in sample or each.count(" ") >= QUOTATION - 1)
            (public if code in sample else controlled).update(long)
        return sorted(map(spaced, controlled)), "|".join(map(spaced, public))
