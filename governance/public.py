"""Mark a study's pages for people outside it, which lie under /benchmarks/<slug>/."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from studies.access import outside_studies
from studies.models import Study


class PublicRequest(HttpRequest):
    """Carry the study of a public page as `benchmark`.

    It has no `study`, which would give the page the staff's navigation.
    """

    benchmark: Study


def public_page(view: Callable[..., HttpResponseBase]) -> Any:
    """Find a public page's study by the slug in its address.

    A study is public once it has a covenant.
    """

    @wraps(view)
    def found(request: PublicRequest, study: str, **arguments: Any) -> HttpResponseBase:
        request.benchmark = get_object_or_404(Study.objects.exclude(covenants=None), slug=study)
        return view(request, **arguments)

    return outside_studies(found)
