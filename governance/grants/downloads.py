"""Hand out controlled files, in the browser and by token.

Both ways are checked and logged by `attempt`.
"""

from django.http import FileResponse
from django.urls import reverse
from django.utils.http import urlencode

from governance.applications import lock
from governance.grants import permission
from governance.grants.permission import Refusal
from governance.releases.models import CONTROLLED, Release
from studies import audit, ratelimit
from studies.models import Study, Token, User

TOO_MANY = Refusal("too_many", "Too many of your downloads were refused. Wait a few seconds.")


def attempt(*, release: Release, name: str, token: Token | None = None, by: User) -> Refusal | None:
    """Log an attempt to download a file, and return why it is refused, or None."""
    with lock.exclusive(by.pk):  # The account may be in the middle of its deletion.
        return _attempt(release, name, token, by)


def lacks_second_factor(study: Study, user: User, token: Token | None = None) -> Refusal | None:
    """Return the refusal for a session or token that falls short of the study's two-factor rule."""
    if not study.needs_second_factor or (token.has_second_factor if token else user.is_verified()):
        return None
    rule = f"{study} hands out its data only after two-factor sign-in."
    page = reverse("second-factor")
    if token:
        advice = f"Set it up at {page}, sign in that way, and make a new token."
        return Refusal("second_factor", f"{rule} {advice}")
    onward = urlencode({"next": reverse("account")})
    message = f"{rule} It takes a minute and an authenticator app."
    return Refusal("second_factor", message, "Set it up", f"{page}?{onward}")


def _attempt(release: Release, name: str, token: Token | None, by: User) -> Refusal | None:
    refusal = permission.refusal(by, release) or lacks_second_factor(release.study, by, token)
    if refusal:
        # Anyone can have an account, and must not be able to bury the audit trail with it.
        if ratelimit.must_wait(asker := f"downloads {by.pk}"):
            return TOO_MANY
        ratelimit.record_failure(asker)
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
    """Return the issued release of this version, if `name` is one of the controlled files."""
    issued = Release.objects.filter(study__slug=slug, version=version, status__in=Release.ISSUED)
    return issued.select_related("study", "job").first() if name in CONTROLLED else None


def file_of(release: Release, name: str) -> FileResponse:
    return FileResponse((release.folder / name).open("rb"), as_attachment=True, filename=name)


def status_of(refusal: Refusal) -> int:
    """Return the HTTP status for a refused download."""
    return {"withdrawn": 410, "too_many": 429}.get(refusal.code, 403)
