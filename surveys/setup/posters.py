"""Read and change what a link's poster says, in each language in which people can take part."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import transaction

from studies import audit
from studies.errors import Refused
from studies.models import User
from surveys import access, sql
from surveys.language import voice
from surveys.models import Link

# More would squeeze the code too small to scan from a few steps away.
MOST_LANGUAGES = 3
# Characters in one column above which the type is set smaller.
WORDY = 320

_BUILT_IN = tomllib.loads(Path(__file__).with_name("poster.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Words:
    headline: str = ""  # without one, the language is left off
    text: str = ""
    instruction: str = ""


def words_of(link: Link) -> dict[str, Words]:
    """Return a poster's words by language: the link's own, or else the built-in ones."""
    own = {
        row.language: Words(row.headline, row.text, row.instruction)
        for row in link.poster_texts.all()
    }
    return {code: own.get(code) or _built_in(link, code) for code in voice.offered(link.study)}


def printed(words: Mapping[str, Words]) -> dict[str, Words]:
    """Return the languages that fit on the poster, of those that have a headline."""
    return dict([pair for pair in words.items() if pair[1].headline][:MOST_LANGUAGES])


def is_wordy(link: Link, words: Mapping[str, Words]) -> bool:
    """Tell whether the poster needs smaller type."""
    heading = link.study.name + (link.event.name + link.event.place if link.event else "")
    # A headline takes several times the room of its length in text.
    longest = max((3 * len(each.headline) + len(each.text) for each in words.values()), default=0)
    return longest + len(heading) // 2 > WORDY


@transaction.atomic
def reword(*, link: Link, words: Mapping[str, Words], by: User | None) -> None:
    """Store a poster's words in each language that changed."""
    access.MANAGE_LINKS.require(by, link.study)
    sql.lock_survey(link.study.pk)
    if not 1 <= sum(bool(each.headline) for each in words.values()) <= MOST_LANGUAGES:
        raise Refused(f"Give a headline in at least one language, and at most {MOST_LANGUAGES}.")
    before = words_of(link)
    changed = {code: each for code, each in words.items() if each != before.get(code)}
    for code, each in changed.items():
        link.poster_texts.update_or_create(language=code, defaults=asdict(each))
    if changed:
        audit.record("poster.edited", link, study=link.study, by=by, languages=", ".join(changed))


def _built_in(link: Link, code: str) -> Words:
    if said := _BUILT_IN.get(code.partition("-")[0]):
        instruction = said["with_ticket" if link.needs_ticket else "instruction"]
        return Words(said["headline"], said["text"], instruction)
    return Words()
