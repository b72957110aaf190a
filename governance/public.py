"""Mark a study's pages for people outside it, which lie under /benchmarks/<slug>/."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_vary_headers
from django.utils.functional import SimpleLazyObject

from governance.releases.models import Release
from items.translations.languages import LANGUAGES, Language
from studies.access import outside_studies
from studies.models import Study
from surveys.language.choice import of_address, of_phone
from surveys.language.reader import Reader, reader_of
from surveys.language.voice import ENGLISH


class PublicRequest(HttpRequest):
    """Carry the study of a public page as `benchmark`, and the words of its reader.

    It has no `study`, which would give the page the staff's navigation.
    """

    benchmark: Study
    reader: Reader
    languages: list[Language]  # those that the page offers
    standing: Sequence[int]  # the versions of the published releases, the newest first


def public_page(view: Callable[..., HttpResponseBase]) -> Any:
    """Find a public page's study by the slug in its address, and choose the page's language.

    A study is public once it has a covenant.
    """

    @wraps(view)
    def found(request: PublicRequest, study: str, **arguments: Any) -> HttpResponseBase:
        request.benchmark = get_object_or_404(Study.objects.exclude(covenants=None), slug=study)
        codes = languages_of(request.benchmark)
        request.languages = [LANGUAGES[code] for code in codes if code in LANGUAGES]
        request.reader = reader_for(request, request.benchmark)
        request.standing = SimpleLazyObject(lambda: _standing(request.benchmark))  # type: ignore[assignment]
        response = view(request, **arguments)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return outside_studies(found)


def languages_of(study: Study) -> list[str]:
    """Return the languages of a study's public pages: its own, and English for outsiders."""
    return list(dict.fromkeys([*study.languages, ENGLISH]))


def reader_for(request: HttpRequest, study: Study) -> Reader:
    """Return the words in the language of the address, or else the browser's or the study's."""
    codes = languages_of(study)
    if picked := of_address(request, codes):
        return reader_of(study, picked, is_in_links=True)
    return reader_of(study, of_phone(request, codes) or study.language)


def _standing(study: Study) -> list[int]:
    published = study.releases.filter(status=Release.Status.PUBLISHED)
    return list(published.order_by("-version").values_list("version", flat=True))
