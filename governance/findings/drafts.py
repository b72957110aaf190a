"""Turn a choice of findings into what governance reads, and make a release's first choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from governance.findings import approved, rewording
from governance.findings.candidates import Finding, defaults
from governance.findings.models import Selection, Worded
from governance.public import languages_of
from governance.releases import visibility
from governance.releases.models import Release
from items.translations.languages import LANGUAGES
from studies.errors import Refused
from surveys.language.reader import reader_of
from tabular.errors import InputError

MOST = 6
UNSUPPORTED = "This release’s figures do not support it, or its item is no longer approved."


@dataclass(frozen=True)
class Entry:
    """Name a finding by its key, with the staff's own words for it by language, if any."""

    key: str
    words: Mapping[str, str] = field(default_factory=dict)


class Drafter:
    """Word the findings that one release supports, in each language of its public pages."""

    def __init__(self, release: Release) -> None:
        self.release, study = release, release.study
        self.supported = approved.supported(release)
        self.readers = {code: reader_of(study, code) for code in languages_of(study)}
        self._checker = rewording.Checker(release)

    def worded(self, entry: Entry) -> Worded:
        """Return a supported finding in words. Words that repeat the drawn sentence are dropped."""
        finding = self.supported[entry.key]
        drawn = {code: finding.sentence(reader) for code, reader in self.readers.items()}
        figure = {code: finding.figure(reader) for code, reader in self.readers.items()}
        tidied = {code: rewording.tidy(entry.words.get(code, "")) for code in drawn}
        words = {
            c: text for c, text in tidied.items() if text not in ("", rewording.tidy(drawn[c]))
        }
        return Worded(entry.key, finding.item_id, drawn, figure, words)

    def faults(self, worded: Worded) -> dict[str, str]:
        """Return what is wrong with the staff's words, for each language in which anything is."""
        if not worded.words:
            return {}
        record = self.supported[worded.key].record
        asked = [reader.item(record).text for reader in self.readers.values()]
        given = [*worded.drawn.values(), *worded.figure.values(), *asked]
        found = {
            code: self._checker.fault(text, code, given=given, figure=worded.figure[code])
            for code, text in worded.words.items()
        }
        return {code: fault for code, fault in found.items() if fault}


def checked(release: Release, entries: Sequence[Entry]) -> list[Worded]:
    """Return the entries in words, or refuse them and name the first fault."""
    if len(entries) > MOST:
        raise InputError(f"A front page takes at most {MOST} findings. Take some out.")
    if len({entry.key for entry in entries}) < len(entries):
        raise InputError("A finding is chosen twice. Take one out.")
    drafter, chosen = Drafter(release), []
    for place, entry in enumerate(entries, 1):
        if entry.key not in drafter.supported:
            raise Refused(f"Finding {place} cannot be chosen. {UNSUPPORTED}")
        if unknown := set(entry.words) - set(drafter.readers):
            raise InputError(
                f"Finding {place} has words in {min(unknown)!r}, but the public pages are only in "
                f"{', '.join(drafter.readers)}."
            )
        chosen.append(drafter.worded(entry))
        for code, fault in drafter.faults(chosen[-1]).items():
            raise InputError(f"Finding {place}, in {LANGUAGES[code].name}: {fault}")
    return chosen


def earlier(release: Release) -> Selection | None:
    """Return the public findings of the newest published release before this one."""
    before = visibility.published(release.study).filter(version__lt=release.version).first()
    return approved.public(before) if before else None


def first(release: Release) -> tuple[list[Worded], bool]:
    """Return the findings with which a release begins, and whether they are only the defaults.

    What staff chose for the release before is kept where this one still supports it, with their
    words wherever those still pass the checks. Defaults take the places of the rest.
    """
    drafter, before = Drafter(release), earlier(release)
    were = before.worded if before and not before.is_default else []
    kept = [_carried(drafter, each) for each in were if each.key in drafter.supported]
    items = {each.item_id for each in kept}
    spare: list[Finding] = [
        each
        for each in defaults(release)
        if each.key in drafter.supported and each.item_id not in items
    ]
    added = spare[: len(were) - len(kept)] if kept else spare
    return [*kept, *(drafter.worded(Entry(each.key)) for each in added)], not kept


def _carried(drafter: Drafter, earlier: Worded) -> Worded:
    """Word an earlier release's finding for this one, with those of its words that still hold.

    If the figures have moved, a number must be in the new sentence itself. An old share could
    otherwise pass for being an end of the new interval.
    """
    now = drafter.worded(Entry(earlier.key, earlier.words))
    unsound = set(drafter.faults(now))
    for code, text in now.words.items():
        has_moved = now.figure[code] != earlier.figure.get(code)
        if has_moved and rewording.unsupported_number(text, code, now.drawn.values()):
            unsound.add(code)
    return replace(now, words={c: text for c, text in now.words.items() if c not in unsound})
