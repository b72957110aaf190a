"""Tell whether respondents can reach the site at its address."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(site: str) -> bool:
    """Tell whether a phone that opened this address would be asking itself."""
    host = urlsplit(site).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
