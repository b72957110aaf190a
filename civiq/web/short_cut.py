"""Serve the survey's addresses with only the middleware that they need.

Nearly every request is a respondent's, and has no use for static files, sessions, staff accounts
or messages. It keeps the protective headers, the check against forged forms and the error pages.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.security import SecurityMiddleware
from django.urls import Resolver404, ResolverMatch, resolve
from django.views.decorators.csrf import csrf_protect

from civiq.web.middleware import BODY_UNREAD, STRANGERS_BYTES, private_pages
from civiq.web.misconfiguration import explain
from studies.plain_sql import database

Environ = dict[str, Any]

_LONGEST_PATH = 200


def route_of(environ: Environ) -> ResolverMatch | None:
    """Return the survey's route that a request is for, or None if it needs the whole site."""
    path, length = environ["PATH_INFO"], environ.get("CONTENT_LENGTH") or "0"
    if not path.startswith("/join/") or len(path) > _LONGEST_PATH:
        return None
    is_unchecked = BODY_UNREAD in environ or "HTTP_TRANSFER_ENCODING" in environ
    is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
    if is_unchecked or is_upload or not length.isdecimal() or int(length) > STRANGERS_BYTES:
        return None
    return _resolved(path)


def serve(
    route: ResolverMatch, environ: Environ, start_response: Callable[..., Any]
) -> Iterable[bytes]:
    """Answer a request as a WSGI application does."""
    request = WSGIRequest(environ)
    request.resolver_match = route
    response = _handler(request)
    cookies = [("Set-Cookie", each.OutputString()) for each in response.cookies.values()]
    start_response(
        f"{response.status_code} {response.reason_phrase}", [*response.items(), *cookies]
    )
    return [response.content]


@lru_cache(maxsize=4096)
def _resolved(path: str) -> ResolverMatch | None:
    try:
        route = resolve(path)
    except Resolver404:
        return None
    # An exempt view is not checked, but any form that it shows needs the browser's own token.
    route.func = csrf_protect(route.func)
    return route


def _view(request: Any) -> HttpResponse:
    if not (connection := database()).in_atomic_block:  # as it is when a turn shares one
        connection.close_if_unusable_or_obsolete()
    return request.resolver_match.func(request, **request.resolver_match.kwargs)


_answering: Any = convert_exception_to_response(_view)
_unframed: Any = XFrameOptionsMiddleware(_answering)
_secured: Any = SecurityMiddleware(private_pages(_unframed))
_handler: Any = explain(_secured)
