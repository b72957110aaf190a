"""Gather what both the public's and the staff's pages show of a release."""

from collections.abc import Mapping
from typing import Any

from django.http import FileResponse, Http404

from governance import access
from governance.releases.models import CONTROLLED, PUBLIC, Release
from studies import audit
from studies.models import User

TYPES = {
    "jsonl": "application/jsonlines",
    "json": "application/ld+json",
    "parquet": "application/vnd.apache.parquet",
    "html": "text/html; charset=utf-8",
}


def listing(release: Release, purposes: Mapping[str, str]) -> list[dict[str, Any]]:
    """Return the name, purpose, size and checksum of each file in `purposes`.

    `phrase` is the key of the public phrase that says its purpose.
    """
    return [
        {"name": name, "purpose": said, "phrase": phrase, **release.files[name]}
        for name, said in purposes.items()
        for phrase in ["card.file." + name.lower().replace(".", "_").replace("-", "_")]
    ]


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
