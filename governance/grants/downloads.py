"""Controlled files, in the browser and by token. Both ways are checked and logged by `attempt`."""

from django.db import transaction
from django.http import FileResponse

from governance.grants import standing
from governance.grants.standing import Refusal
from governance.releases.models import CONTROLLED, Release
from studies import audit, guessing
from studies.models import Token, User

TOO_MANY = Refusal("too_many", "Too many of your downloads were refused. Wait a few seconds.")


@transaction.atomic
def attempt(*, release: Release, name: str, token: Token | None = None, by: User) -> Refusal | None:
    refusal = standing.refusal(by, release)
    if refusal:
        # Anyone can have an account, and must not be able to bury the audit trail with it.
        if guessing.must_wait(asker := f"downloads {by.pk}"):
            return TOO_MANY
        guessing.missed(asker)
    code = refusal.code if refusal else ""
    download = by.downloads.create(release=release, name=name, token=token, refusal=code)
    audit.record(
        "download.refused" if refusal else "download.allowed",
        download,
        study=release.study,
        by=by,
        by_way_of=f"token “{token}”" if token else "browser",
        **({"because": code} if refusal else {}),
    )
    return refusal


def issued_release(slug: str, version: int, name: str) -> Release | None:
    issued = Release.objects.filter(study__slug=slug, version=version, status__in=Release.ISSUED)
    return issued.select_related("study", "job").first() if name in CONTROLLED else None


def file_of(release: Release, name: str) -> FileResponse:
    return FileResponse((release.folder / name).open("rb"), as_attachment=True, filename=name)


def status_of(refusal: Refusal) -> int:
    return {"withdrawn": 410, "too_many": 429}.get(refusal.code, 403)
