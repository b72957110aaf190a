"""The address with which every printed or mailed link starts."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

from tabular.atomic_files import staged_file

# The file in the home folder in which the server leaves its address.
NOTE = "served-at"
UNTIL_SERVED = "http://127.0.0.1:8000"


def site() -> str:
    """Return the site's absolute address, for where there is no request to take it from.

    A command in another terminal knows neither the server's port nor its environment, so it
    takes the address at which the site was last served.
    """
    return settings.CIVIQ_URL or settings.CIVIQ_LOCAL_URL or _last_served() or UNTIL_SERVED


def site_of(request: HttpRequest) -> str:
    """Return the site's address: CIVIQ_URL, or else the one by which this request came."""
    return settings.CIVIQ_URL or request.build_absolute_uri("/").rstrip("/")


def is_loopback(site: str) -> bool:
    """Tell whether another device that opened this address would be asking itself."""
    host = urlsplit(site).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def remember() -> None:
    """Leave the server's address in the home folder, for commands and separate workers."""
    with staged_file(settings.CIVIQ_HOME / NOTE) as draft:
        draft.write_text(f"{site()}\n", encoding="utf-8")


def _last_served() -> str:
    try:
        return (settings.CIVIQ_HOME / NOTE).read_text(encoding="utf-8").strip()
    except FileNotFoundError:
        return ""
