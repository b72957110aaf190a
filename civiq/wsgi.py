"""Provide Django's WSGI application, with a short cut for the survey's addresses."""

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "civiq.settings")
site = get_wsgi_application()

from civiq.web import short_cut  # noqa: E402  (its middleware reads the settings)

_CHARSET = re.compile(r";\s*charset\b[^;]*", re.IGNORECASE)


def _application(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
    # Everything is UTF-8. Django would try any stated charset, outside its error handling.
    environ["CONTENT_TYPE"] = _CHARSET.sub("", environ.get("CONTENT_TYPE", ""))
    if route := short_cut.route_of(environ):
        return short_cut.serve(route, environ, start_response)
    return site(environ, start_response)


application = wrap_wsgi_with_proxy_headers(_application, settings.CIVIQ_PROXIES)
