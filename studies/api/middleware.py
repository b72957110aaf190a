"""Send requests under /api/ to the API's own addresses. It loads none of its libraries."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from studies.api.errors import Problem
from tabular.limits import MB

Handler = Callable[[HttpRequest], HttpResponse]

BODY_BYTES = 1 * MB


def divert(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        # Django reads no more than the stated length, and nothing where none is stated.
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and float(length) > BODY_BYTES:
            return Problem(413, "too_large", f"A body has at most {BODY_BYTES:,} bytes.").response()
        if not length and "HTTP_TRANSFER_ENCODING" in request.META:
            return Problem(411, "length_required", "Send a Content-Length header.").response()
        request.COOKIES = {}  # Only a token counts here, never a browser's session.
        request.urlconf = settings.CIVIQ_API_URLCONF  # type: ignore[attr-defined]
        return get_response(request)

    return middleware
