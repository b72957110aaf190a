"""Public pages that belong to one release, and go when it is withdrawn."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, render

from governance.public import PublicRequest, public_page
from governance.releases.models import Release


def issued(request: PublicRequest) -> QuerySet[Release]:
    return request.benchmark.releases.filter(status__in=Release.ISSUED).order_by("-version")


def release_page(view: Callable[..., HttpResponseBase]) -> Any:
    """Hand the view the release that its address names."""

    @wraps(view)
    def found(request: PublicRequest, version: int, **arguments: Any) -> HttpResponseBase:
        release = get_object_or_404(issued(request), version=version)
        if release.is_published:
            return view(request, release, **arguments)
        context = {"section": "leaderboard", "release": release, "issued": issued(request)}
        return render(request, "governance/releases/gone.html", context, status=410)

    return public_page(found)
