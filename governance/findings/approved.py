"""Tell which findings of a release are public, and in what words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from governance.findings.candidates import Finding, candidates
from governance.findings.models import Selection, Worded
from governance.releases.models import Release
from items.models import Item

Status = Selection.Status


@dataclass(frozen=True)
class Shown:
    """Hold a finding with its approved words, as plain text in `language`.

    A page that prints a reworded `sentence` must print `figure` beside it.
    """

    finding: Finding
    sentence: str
    language: str
    is_reworded: bool
    figure: str


def shown(release: Release, language: str) -> list[Shown]:
    """Return a release's public findings in order. Without governance's approval there are none."""
    selection = public(release)
    return as_shown(release, selection.worded, language) if selection else []


def public(release: Release) -> Selection | None:
    """Return the version that governance approved last, unless it or the release was taken down."""
    if not release.is_published:
        return None
    decided = release.selections.filter(status__in=(Status.APPROVED, Status.TAKEN_DOWN))
    last = decided.order_by("number").last()
    return last if last and last.status == Status.APPROVED else None


def waiting(release: Release) -> Selection | None:
    """Return the version that waits for governance, if one does."""
    return release.selections.filter(status=Status.PROPOSED).first()


def as_shown(release: Release, chosen: Sequence[Worded], language: str) -> list[Shown]:
    """Return those of the chosen findings that still stand, as a reader of `language` gets them.

    A language that the study added later has no approved words, and gets the first language's.
    """
    found = standing(release, (each.key for each in chosen))
    result = []
    for each in chosen:
        if each.key in found:
            said_in = language if language in each.drawn else first_language(release, each)
            sentence, is_reworded = each.sentence(said_in), said_in in each.words
            result.append(
                Shown(found[each.key], sentence, said_in, is_reworded, each.figure[said_in])
            )
    return result


def supported(release: Release) -> dict[str, Finding]:
    """Return the findings that staff may choose, by key, the best first."""
    return _of_approved_items(release, candidates(release))


def standing(release: Release, keys: Iterable[str]) -> dict[str, Finding]:
    """Return those of the named findings that the figures support and whose items are approved."""
    if not (wanted := set(keys)):
        return {}
    return _of_approved_items(release, [f for f in candidates(release) if f.key in wanted])


def _of_approved_items(release: Release, findings: Sequence[Finding]) -> dict[str, Finding]:
    items = Item.objects.filter(study=release.study_id, code__in={f.item_id for f in findings})
    withdrawn = set(items.exclude(status=Item.Status.APPROVED).values_list("code", flat=True))
    return {each.key: each for each in findings if each.item_id not in withdrawn}


def first_language(release: Release, worded: Worded) -> str:
    """Return the study's own language, or another if the finding was never worded in that."""
    own = release.study.language
    return own if own in worded.drawn else min(worded.drawn)
