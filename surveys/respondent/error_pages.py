"""Show a respondent the site's error pages in their language, with a way back to the survey.

Everyone else gets Django's own handling. These pages show nothing of a person and set no cookie.
"""

import re
from contextlib import suppress

from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse
from django.views import csrf, defaults

from surveys.language import choice, voice
from surveys.respondent import cookies, pages, visit

_SURVEY = re.compile(r"/join(?:/([-\w]*)|$)", re.ASCII)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 400, "error_request") or defaults.bad_request(request, exception)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 403, "error_request") or defaults.permission_denied(request, exception)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _page(request, 403, "error_stale") or csrf.csrf_failure(request, reason)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 404, "error_address") or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    return _page(request, 500, "error_ours") or defaults.server_error(request)


def _page(request: HttpRequest, status: int, phrase: str) -> HttpResponse | None:
    """Render the page of a phrase and its title, or return None outside the survey."""
    if not (address := _SURVEY.match(request.path_info)):
        return None
    # Without the link, or without the database, there are still the built-in languages.
    spoken, name, home = _built_in_voice(request), "", ""
    with suppress(Http404, Error):
        link = visit.link_named(address[1] or "")
        held, _ = cookies.read(request, link)
        language = choice.language_of(request, link, held.language if held else "")
        spoken = voice.voice_of(link.study, language)
        name, home = spoken.of(link.study.name), link.get_absolute_url()
    context = {
        "voice": spoken,
        "name": name,
        "home": home,
        "title": spoken.say[f"{phrase}_title"],
        "message": spoken.say[phrase],
    }
    page = pages.render(request, "surveys/respondent/error.html", context)
    return HttpResponse(page, status=status)


def _built_in_voice(request: HttpRequest) -> voice.Voice:
    codes = voice.built_in_languages()
    picked = (request.GET.get("language"), *cookies.languages_in(request))
    language = next((code for code in picked if code in codes), choice.of_phone(request, codes))
    return voice.Voice(language or voice.ENGLISH, voice.built_in(language or voice.ENGLISH), {})
