"""Find the address at which respondents reach this site."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def site_of(request: HttpRequest) -> str:
    """Return the site's address: CIVIQ_URL, or else the one by which this request came."""
    return settings.CIVIQ_URL or request.build_absolute_uri("/").rstrip("/")


def is_loopback(site: str) -> bool:
    """Tell whether a phone that opened this address would be asking itself."""
    host = urlsplit(site).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
