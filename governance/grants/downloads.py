"""Controlled files, in the browser and by token. Both ways are checked and logged by `attempt`."""

from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET

from governance.grants import standing, tokens
from governance.grants.models import Token
from governance.grants.standing import Refusal
from governance.public import PublicRequest, public_page
from governance.releases.models import CONTROLLED, Release
from studies import audit, guessing
from studies.access import outside_studies
from studies.models import User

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


@public_page
@require_GET
def in_browser(request: PublicRequest, version: int, name: str) -> HttpResponseBase:
    release = _release(request.benchmark.slug, version, name)
    if release is None:
        raise Http404
    if not isinstance(request.user, User):
        return redirect_to_login(request.get_full_path())
    if refusal := attempt(release=release, name=name, by=request.user):
        context = {"section": "releases", "refusal": refusal}
        return render(request, "governance/grants/refused.html", context, status=_status(refusal))
    return _file(release, name)


@outside_studies
@csrf_exempt
def by_token(request: HttpRequest, study: str, version: int, name: str) -> HttpResponseBase:
    if request.method != "GET":
        return _error(405, "method_not_allowed", "Use GET.", {"Allow": "GET"})
    token = tokens.presented(request)
    if token is None:
        advice = "Send `Authorization: Bearer TOKEN`, with a live token from your account page."
        return _error(401, "bad_token", advice, {"WWW-Authenticate": "Bearer"})
    release = _release(study, version, name)
    if release is None:
        advice = f"There is no such release or file. The files are {' and '.join(CONTROLLED)}."
        return _error(404, "not_found", advice)
    if refusal := attempt(release=release, name=name, token=token, by=token.owner):
        return _error(_status(refusal), refusal.code, refusal.message)
    return _file(release, name)


def _release(slug: str, version: int, name: str) -> Release | None:
    issued = Release.objects.filter(study__slug=slug, version=version, status__in=Release.ISSUED)
    return issued.select_related("study", "job").first() if name in CONTROLLED else None


def _file(release: Release, name: str) -> FileResponse:
    return FileResponse((release.folder / name).open("rb"), as_attachment=True, filename=name)


def _status(refusal: Refusal) -> int:
    return {"withdrawn": 410, "too_many": 429}.get(refusal.code, 403)


def _error(
    status: int, code: str, detail: str, headers: dict[str, str] | None = None
) -> JsonResponse:
    return JsonResponse({"code": code, "detail": detail}, status=status, headers=headers)
