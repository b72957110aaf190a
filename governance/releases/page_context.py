"""Gather what both the public's and the staff's pages show of a release."""

import json
from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import FileResponse, Http404, HttpRequest

from governance import access
from governance.releases.models import CONTROLLED, PUBLIC, Release
from items.kinds import IN_TABLES
from items.scales import option_scale
from items.wording import Wording
from studies import audit
from studies.models import User
from weighting.model_verdicts import name_of

SAMPLE_PAGE = 20
TYPES = {
    "jsonl": "application/jsonlines",
    "json": "application/ld+json",
    "parquet": "application/vnd.apache.parquet",
    "html": "text/html; charset=utf-8",
}

Section = Callable[[HttpRequest, Release], str]
_sections: list[Section] = []


def section(draw: Section) -> Section:
    """Register a function that draws a part of a published release's public page."""
    _sections.append(draw)
    return draw


def sections(request: HttpRequest, release: Release) -> list[str]:
    """Draw every registered part of a release's public page."""
    return [draw(request, release) for draw in _sections]


def listing(release: Release, purposes: Mapping[str, str]) -> list[dict[str, Any]]:
    """Return the name, purpose, size and checksum of each file in `purposes`."""
    return [
        {"name": name, "purpose": said, **release.files[name]} for name, said in purposes.items()
    ]


def sample_page(request: HttpRequest, release: Release) -> "Page[Any]":
    """Return one page of the public sample, with shares as percentages."""
    lines = (release.folder / "sample.jsonl").read_bytes().splitlines()
    page: Page[Any] = Paginator(lines, SAMPLE_PAGE).get_page(request.GET.get("page"))
    page.object_list = [_with_bars(json.loads(line)) for line in page]
    return page


def download(release: Release, name: str) -> FileResponse:
    kind = TYPES.get(name.rpartition(".")[2], "text/plain; charset=utf-8")
    file = (release.folder / name).open("rb")
    return FileResponse(file, as_attachment=True, content_type=kind)


def staff_download(*, release: Release, name: str, by: User) -> FileResponse:
    """Send one of a release's files to the staff. A controlled one is checked and audited."""
    if name in CONTROLLED:
        access.HOLD_DATA.require(by, release.study)
        audit.record("release.downloaded", release, study=release.study, by=by, file=name)
    elif name not in PUBLIC:
        raise Http404
    return download(release, name)


def _with_bars(record: dict[str, Any]) -> dict[str, Any]:
    from governance.releases.waves import is_real  # It loads SciPy, and every process loads this.

    def percents(shares: list[float]) -> list[int]:
        return [round(100 * share) for share in shares]

    def with_intervals(cell: dict[str, Any]) -> list[str]:
        figures = zip(*(percents(cell[name]) for name in ("shares", "low", "high")), strict=True)
        return [f"{share}% ({low}–{high})" for share, low, high in figures]

    shares = percents(record["shares"] or [])
    wording = Wording(record["text"], tuple(record["options"]), details=record.get("details") or {})
    return record | {
        "scale": option_scale(wording) if IN_TABLES[record["kind"]].has_scale else None,
        "bars": list(zip_longest(record["options"], shares)),
        "subgroups": [cell | {"shares": percents(cell["shares"])} for cell in record["subgroups"]],
        "waves": [cell | {"shares": percents(cell["shares"])} for cell in record.get("waves", ())],
        "changes": [each | {"is_real": is_real(each)} for each in record.get("changes", ())],
        "modelled": [
            (name_of(cell["variable"], cell["level"], is_everyone=not place), with_intervals(cell))
            for place, cell in enumerate(record.get("modelled", ()))
        ],
    }
