"""Decide which addresses the server may fetch from. Nothing here opens a connection."""

import hashlib
import json
import re
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from urllib.parse import parse_qsl, unquote

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from items.sources import limits
from tabular.errors import InputError
from tabular.messages import quoted

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

SETTING = "CIVIQ_FETCH_NETWORKS"
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Older releases of Python take these for global.
_SPECIAL = tuple(map(ip_network, ["192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20"]))
# Parameters that say how a reader came to a page, and not which page it is.
_TRACKING = re.compile(
    r"(?:utm|mc|mtm|pk|at|ns|itm|hsa)_\w+|(?:fb|g|d|ms|y|tw|tt)clid|[gw]braid|_ga|_gl|_hsenc|_hsmi"
    r"|igshid|mkt_tok|cmp|cmpid|ocid|ncid|smid|ref|ref_src|rss|(?:source|src|from)=(?:rss|feed).*",
    re.IGNORECASE,
)


def may_fetch(address: Address, allowed: Iterable[Network] = ()) -> bool:
    """Tell whether the address is on the public internet, or in a network the operator allows."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    is_special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not is_special


def networks_in(setting: str) -> list[Network]:
    """Parse the operator's list of private networks that may be fetched from."""
    try:
        return [ip_network(word) for word in setting.replace(",", " ").split()]
    except ValueError as error:
        raise InputError(f"{SETTING} must list networks such as 10.2.0.0/16: {error}.") from None


def web_address(url: str) -> Url:
    """Split an http or https URL into its parts, and refuse any other."""
    if len(url) > limits.URL_CHARACTERS:
        raise InputError(
            f"{quoted(url)} is over the limit of {limits.URL_CHARACTERS:,} characters."
        )
    fault = InputError(f"{quoted(url)} is not a web address that starts with http:// or https://.")
    try:
        parts = parse_url(url)
    except LocationParseError:
        raise fault from None
    if parts.scheme not in ("http", "https") or not parts.host or not url.isprintable():
        raise fault
    if parts.auth:
        raise InputError(f"The address at {quoted(parts.host)} holds a login; leave that out.")
    return parts


def digest_of_url(url: str) -> str:
    """Return a URL's hash, which ignores the host's letter case and what follows a #."""
    parts = web_address(url)
    return hashlib.sha256(
        f"{parts.scheme}://{parts.netloc}{parts.request_uri}".encode()
    ).hexdigest()


def without_tracking(url: str) -> str:
    """Return a URL without its tracking parameters, and without what follows a #."""
    parts = web_address(url)
    kept = [
        pair
        for pair in (parts.query or "").split("&")
        if pair and not (_TRACKING.fullmatch(pair.partition("=")[0]) or _TRACKING.fullmatch(pair))
    ]
    return parts._replace(query="&".join(kept) or None, fragment=None).url


def page_key(url: str) -> str:
    """Return a hash that all usual spellings of one page's URL share.

    It ignores the scheme, "www.", a usual port, a closing slash, percent-encoding, tracking
    parameters and the order of the others.
    """
    parts = web_address(without_tracking(url))
    port = None if parts.port in (80, 443) else parts.port
    path = unquote(parts.path or "", "latin-1").rstrip("/")
    query = sorted(parse_qsl(parts.query or "", keep_blank_values=True, encoding="latin-1"))
    page = (str(parts.host).removeprefix("www."), port, path, query)
    return hashlib.sha256(json.dumps(page).encode()).hexdigest()
