"""Gather what staff and governance read of a set of findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from governance import access
from governance.findings import approved, services
from governance.findings.candidates import Finding
from governance.findings.models import Worded
from governance.releases.models import Release
from governance.sample import charts
from items.translations.languages import LANGUAGES, Language
from studies.access import StaffRequest
from surveys.language.reader import Reader, reader_of


@dataclass(frozen=True)
class Line:
    """Hold a finding's words in one language. `drawn` is there only if they are the staff's."""

    language: Language
    sentence: str
    drawn: str
    figure: str
    public: str  # the sentence that this one would replace
    is_left_behind: bool  # the staff's words stay, though those in another language changed


@dataclass(frozen=True)
class Preview:
    """Hold one finding in every language. It has no `finding` if the public would not see it."""

    item_id: str
    lines: list[Line]
    finding: Finding | None
    chart: charts.Chart | None
    change: str  # how it differs from what is public


@dataclass(frozen=True)
class Previews:
    findings: list[Preview]
    left_out: list[str]  # the public sentences that these would take away


def of(
    release: Release, chosen: Sequence[Worded], public: Sequence[Worded] | None = None
) -> Previews:
    """Return the chosen findings, and how they differ from the `public` ones if those are given."""
    standing = approved.standing(release, (each.key for each in chosen))
    before = {each.key: each for each in public or ()}
    own = release.study.language
    reader, findings = reader_of(release.study, own), []
    order = [each.key for each in chosen if each.key in before]
    moved = {
        a for a, b in zip(order, (key for key in before if key in order), strict=True) if a != b
    }
    for each in chosen:
        was = before.pop(each.key, None)
        replaced = {
            code: was.sentence(code)
            for code in each.drawn
            if was and code in was.drawn and was.sentence(code) != each.sentence(code)
        }
        lines = [
            Line(
                LANGUAGES[code],
                each.sentence(code),
                each.drawn[code] if code in each.words else "",
                each.figure[code],
                replaced.get(code, ""),
                bool(replaced and was and code in was.words and code not in replaced),
            )
            for code in sorted(each.drawn, key=lambda code: (code != own, code))
        ]
        change = "" if public is None or was == each else "Words changed" if was else "New"
        change = change or ("Moved" if each.key in moved else "")
        found = standing.get(each.key)
        chart = _chart(release, found, reader) if found else None
        findings.append(Preview(each.item_id, lines, found, chart, change))
    gone = [each.sentence(approved.first_language(release, each)) for each in before.values()]
    return Previews(findings, gone)


def of_release(request: StaffRequest, release: Release) -> dict[str, Any] | None:
    """Return what a release's page shows: the public findings, or those that go out with it."""
    if release.status not in services.STANDING:
        return None
    selection = approved.public(release) if release.is_published else approved.waiting(release)
    chosen = selection.worded if selection else []
    return {
        "selection": selection,
        "previews": of(release, chosen),
        "is_reworded": any(each.words for each in chosen),
        "chooses": access.CHOOSE_FINDINGS.admits(request.roles),
    }


def _chart(release: Release, finding: Finding, reader: Reader) -> charts.Chart | None:
    return charts.chart(release, finding.record, reader, finding.groups, bool(finding.waves))
