"""Give every page its protective headers, and explain a request that no page can take."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import render
from django.template.loader import render_to_string

from tabular.limits import FILE_BYTES, MB

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

STRANGERS_BYTES = 3 * MB
# In a request's META, this says that the server has only the headers so far.
BODY_UNREAD = "civiq.body_unread"


def private_pages(get_response: Handler) -> Handler:
    """Give each response its protective headers.

    Pages then load nothing from another host, run no inline script, and stay in no cache.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def explain_buttons(get_response: Handler) -> Handler:
    """Give a page to whoever opens an address that only takes a form. Django's answer is blank."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "GET" and isinstance(response, HttpResponseNotAllowed):
            response.content = render_to_string("405.html")
        return response

    return middleware


def limit_uploads(get_response: Handler) -> Handler:
    """Refuse a body that is too large for its sender, or whose length is not stated.

    The server asks before it receives such a body, and 100 Continue tells it to go ahead.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if "HTTP_TRANSFER_ENCODING" in request.META:  # Django would take the body to be empty.
            said = "Send a Content-Length header. Nothing was stored.\n"
            return HttpResponse(said, "text/plain", HTTPStatus.LENGTH_REQUIRED)
        stated = request.META.get("CONTENT_LENGTH", "")
        if stated.isdecimal() and int(stated) > STRANGERS_BYTES:
            is_known = _is_known(request.user)
            if int(stated) > (most := FILE_BYTES if is_known else STRANGERS_BYTES):
                context = {"megabytes": most // MB, "is_known": is_known}
                return render(request, "413.html", context, status=413)
        if BODY_UNREAD in request.META:
            return HttpResponse(status=HTTPStatus.CONTINUE)
        return get_response(request)

    return middleware


def _is_known(user: Any) -> bool:
    """Return whether this is staff or a grant's holder. Anyone can make an applicant's account."""
    return user.is_authenticated and (
        user.is_superuser
        or user.memberships.exists()
        or user.grants.filter(revoked_at=None).exists()
    )
