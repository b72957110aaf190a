"""Read the mail server and the sender, as the operator names them in the environment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parseaddr

from studies.errors import Refused

PORTS = {"starttls": 587, "tls": 465, "none": 25}
THIS_MACHINE = ("", "localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: str
    sender: str


def read(environment: Mapping[str, str]) -> Server:
    """Return the mail server that the CIVIQ_SMTP_* variables name, or refuse a wrong value."""
    host, port, security, sender = (
        environment.get(f"CIVIQ_{name}", "").strip()
        for name in ("SMTP_HOST", "SMTP_PORT", "SMTP_SECURITY", "MAIL_FROM")
    )
    if "/" in host or host.count(":") == 1:
        raise Refused(f"CIVIQ_SMTP_HOST is {host!r}; give the name alone, and CIVIQ_SMTP_PORT.")
    if port and not (port.isdecimal() and 0 < int(port) < 2**16):
        raise Refused(f"CIVIQ_SMTP_PORT is {port!r}; give a port number, such as 587.")
    usual = "tls" if port == "465" else "none" if host in THIS_MACHINE else "starttls"
    security = security.lower() or usual
    if security not in PORTS:
        raise Refused(f"CIVIQ_SMTP_SECURITY is {security!r}; choose from {', '.join(PORTS)}.")
    if not sender and host in THIS_MACHINE:
        sender = "civiq@localhost"
    if not re.fullmatch(r"\S+@\S+", parseaddr(sender)[1]):
        raise Refused("Set CIVIQ_MAIL_FROM to the sender's address, such as data@example.org.")
    return Server(host, int(port or PORTS[security]), security, sender)
