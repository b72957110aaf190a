"""Decide which releases outsiders may see, and close the pages of a withdrawn one."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from governance.public import PublicRequest, public_page
from governance.releases.models import Release
from studies.models import Study

View = Callable[..., HttpResponseBase]


def issued(study: Study) -> QuerySet[Release]:
    """Return the releases that are or were public, the newest first."""
    return study.releases.filter(status__in=Release.ISSUED).order_by("-version")


def published(study: Study) -> QuerySet[Release]:
    """Return the releases that are public now, the newest first."""
    return study.releases.filter(status=Release.Status.PUBLISHED).order_by("-version")


def release_page(section: str) -> Callable[[View], Any]:
    """Hand the view the release that its address names. `section` is the page's tab."""

    def decorate(view: View) -> Any:
        @wraps(view)
        def found(request: PublicRequest, version: int, **arguments: Any) -> HttpResponseBase:
            releases = issued(request.benchmark)
            release = get_object_or_404(releases, version=version)
            if release.is_published:
                return view(request, release, **arguments)
            context = {"section": section, "release": release, "issued": releases}
            return render(request, "governance/releases/gone.html", context, status=410)

        return public_page(found)

    return decorate


def none_yet(request: PublicRequest, section: str) -> HttpResponse:
    """Render the page which says that the study has no published release."""
    context = {"section": section, "issued": issued(request.benchmark)}
    return render(request, "governance/releases/none_yet.html", context)
