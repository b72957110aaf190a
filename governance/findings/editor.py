"""Hold the findings that someone is choosing and wording.

Every button sends the whole form, and the page is drawn again from it. So the editor needs no
script, and nobody else sees its findings until they are sent to governance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import QueryDict

from governance.findings import drafts
from governance.findings.drafts import MOST, Drafter, Entry
from governance.findings.models import Worded
from items.translations.languages import LANGUAGES, Language
from studies.words import Query

CANDIDATES_A_PAGE = 10


@dataclass(frozen=True)
class Box:
    """Hold the field for one finding's words in one language."""

    name: str
    language: Language
    drawn: str
    figure: str
    text: str
    fault: str
    earlier: str  # its words in the release before, if they are not here


@dataclass(frozen=True)
class Row:
    key: str
    boxes: list[Box]


@dataclass(frozen=True)
class Candidate:
    key: str
    sentence: str
    figure: str
    topic: str


def number_in(text: str | None) -> int | None:
    """Read a version's number from a form or an address, or return None if it is not one."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else None


def entries_in(posted: QueryDict, languages: Sequence[str], prefix: str = "") -> list[Entry]:
    """Read the findings from the editor's form. Those that were taken out have a `prefix`."""
    return [
        Entry(key, {code: posted.get(f"{prefix}words-{place}-{code}", "") for code in languages})
        for place, key in enumerate(posted.getlist(f"{prefix}key")[:MOST], 1)
    ]


class Editor:
    """Keep the entries that the release supports, and note in `dropped` those that it does not."""

    def __init__(
        self, drafter: Drafter, entries: Sequence[Entry], taken_out: Sequence[Entry]
    ) -> None:
        self.drafter, self.language = drafter, drafter.release.study.language
        once = {entry.key: entry for entry in entries}.values()
        self.entries = [entry for entry in once if entry.key in drafter.supported]
        self.dropped = [entry for entry in once if entry.key not in drafter.supported]
        self._out = {entry.key: entry for entry in taken_out if entry.key in drafter.supported}
        before = drafts.earlier(drafter.release)
        self._earlier = {each.key: each.words for each in before.worded} if before else {}

    @property
    def is_full(self) -> bool:
        return len(self.entries) >= MOST

    @property
    def worded(self) -> list[Worded]:
        return [self.drafter.worded(entry) for entry in self.entries]

    @property
    def taken_out(self) -> list[tuple[Worded, str]]:
        """Return the findings that were last taken out, each with its sentence, newest first."""
        worded = map(self.drafter.worded, self._out.values())
        return [(each, each.sentence(self.language)) for each in worded]

    def press(self, posted: QueryDict) -> None:
        """Do what the pressed button asks. Each button's value is the key of its finding."""
        keys = [entry.key for entry in self.entries]
        added = posted.get("add", "")
        if added in self.drafter.supported and added not in keys and not self.is_full:
            self.entries.append(self._out.pop(added, Entry(added, self._earlier.get(added, {}))))
        for button, step in (("up", -1), ("down", 1), ("remove", 0)):
            if (key := posted.get(button, "")) in keys:
                entry = self.entries.pop(place := keys.index(key))
                if step:
                    self.entries.insert(max(place + step, 0), entry)
                else:
                    self._out = {key: entry, **dict(list(self._out.items())[: MOST - 1])}
                return

    def rows(self) -> list[Row]:
        """Return each chosen finding with its fields, and their faults."""
        rows = []
        for place, worded in enumerate(self.worded, 1):
            faults, earlier = self.drafter.faults(worded), self._earlier.get(worded.key, {})
            boxes = [
                Box(
                    name=f"words-{place}-{code}",
                    language=LANGUAGES[code],
                    drawn=drawn,
                    figure=worded.figure[code],
                    text=worded.words.get(code, ""),
                    fault=faults.get(code, ""),
                    earlier="" if code in worded.words else earlier.get(code, ""),
                )
                for code, drawn in worded.drawn.items()
            ]
            rows.append(Row(worded.key, boxes))
        return rows

    def candidates(self, typed: str, page: str | None) -> "Page[Any]":
        """Return one page of the findings that are not chosen and that have the typed words."""
        chosen = {entry.key for entry in self.entries}
        keys = [key for key in self.drafter.supported if key not in chosen]
        if (query := Query.of(typed)).words:
            keys = [key for key in keys if query.matches(self._text(key))]
        found: Page[Any] = Paginator(keys, CANDIDATES_A_PAGE).get_page(page)
        found.object_list = list(map(self._candidate, found))
        return found

    def _candidate(self, key: str) -> Candidate:
        finding, reader = self.drafter.supported[key], self.drafter.readers[self.language]
        return Candidate(key, finding.sentence(reader), finding.figure(reader), finding.topic)

    def _text(self, key: str) -> str:
        each = self._candidate(key)
        return f"{each.sentence} {each.topic} {self.drafter.supported[key].item_id}"
