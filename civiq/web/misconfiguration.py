"""Name the setting at fault when a request comes by the wrong address or proxy."""

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.template.loader import render_to_string

from civiq.web.middleware import POLICY, Handler

# A browser returns a secure cookie only over TLS. If it comes back with a request that looks
# plain, a proxy has hidden the TLS, and another redirect would never end.
REDIRECTED = "redirected"


def explain(get_response: Handler) -> Handler:
    """Explain what would otherwise be a bare 400, or an endless redirect to https."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # The explanations need their stylesheet, and the API refuses in JSON.
        if not request.path_info.startswith(("/static/", "/api/")):
            try:
                request.get_host()
            except DisallowedHost:
                return _unknown_address(request)
        response = get_response(request)
        if response.status_code == 301 and settings.SECURE_SSL_REDIRECT and not request.is_secure():
            if REDIRECTED in request.COOKIES or _says_tls(request):
                return _unknown_proxy(request)
            response.set_cookie(REDIRECTED, "1", max_age=10, secure=True, httponly=True)
            response["Cache-Control"] = "no-store"  # A browser would go round a stored loop alone.
        return response

    return middleware


def _says_tls(request: HttpRequest) -> bool:
    return request.headers.get("X-Forwarded-Proto") == "https"


def _unknown_address(request: HttpRequest) -> HttpResponse:
    host = request.headers.get("Host", "")
    scheme = "https" if _says_tls(request) else "http"
    used = f"{scheme}://{host}" if split_domain_port(host)[0] else ""
    return _page("unknown_address.html", 400, used=used, is_plain=scheme == "http")


def _unknown_proxy(request: HttpRequest) -> HttpResponse:
    """Answer 503, so that a phone keeps its answers until the operator has put it right."""
    # With both headers, a trusted proxy would have been believed, so this is the proxy's address.
    has_headers = _says_tls(request) and "X-Forwarded-For" in request.headers
    return _page("unknown_proxy.html", 503, proxy=has_headers and request.META["REMOTE_ADDR"])


def _page(template: str, status: int, **context: object) -> HttpResponse:
    page = render_to_string(template, {"site_url": settings.CIVIQ_URL, **context})
    headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
    return HttpResponse(page, status=status, headers=headers)
