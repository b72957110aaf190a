"""What every request and page passes through."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tabular.limits import FILE_BYTES, MB

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

STRANGERS_BYTES = 3 * MB


def private_pages(get_response: Handler) -> Handler:
    """Pages load nothing from another host, run no inline script, and stay in no cache."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def limit_uploads(get_response: Handler) -> Handler:
    """Django would write a file of any size to disk before a view could refuse it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        said = request.META.get("CONTENT_LENGTH", "")
        if not said.isdecimal() or int(said) <= STRANGERS_BYTES:
            return get_response(request)
        most = FILE_BYTES if request.user.is_authenticated else STRANGERS_BYTES
        if int(said) <= most:
            return get_response(request)
        return render(request, "413.html", {"megabytes": most // MB}, status=413)

    return middleware
