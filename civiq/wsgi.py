"""Provide Django's WSGI application, with a short cut for the request that saves an answer."""

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIRequest
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.security import SecurityMiddleware
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from civiq.web.middleware import BODY_UNREAD, private_pages
from civiq.web.misconfiguration import explain

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "civiq.settings")
site = get_wsgi_application()

from surveys.respondent import save_views  # noqa: E402  (models need the apps loaded)

_SAVE = re.compile(r"/join/[-a-zA-Z0-9_]+/save/")
_CHARSET = re.compile(r";\s*charset\b[^;]*", re.IGNORECASE)


def _save(request: HttpRequest) -> HttpResponse:
    connection.close_if_unusable_or_obsolete()
    return save_views.save(request, link=request.path_info.split("/")[2])


# A save has no use for routing, static files, sessions, staff accounts or messages, and nearly
# every request is one. It keeps the headers and the error pages.
_answering: Any = convert_exception_to_response(_save)
_unframed: Any = XFrameOptionsMiddleware(_answering)
_secured: Any = SecurityMiddleware(private_pages(_unframed))
_saving = explain(_secured)


def _application(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
    # Everything is UTF-8. Django would try any stated charset, outside its error handling.
    kind = environ["CONTENT_TYPE"] = _CHARSET.sub("", environ.get("CONTENT_TYPE", ""))
    is_save = kind == "application/x-www-form-urlencoded" and _SAVE.fullmatch(environ["PATH_INFO"])
    if not is_save or BODY_UNREAD in environ:
        return site(environ, start_response)
    response: Any = _saving(WSGIRequest(environ))
    cookies = [("Set-Cookie", each.OutputString()) for each in response.cookies.values()]
    start_response(
        f"{response.status_code} {response.reason_phrase}", [*response.items(), *cookies]
    )
    return [response.content]


application = wrap_wsgi_with_proxy_headers(_application, settings.CIVIQ_PROXIES)
