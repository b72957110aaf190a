"""Make the respondent's one secret and tickets, and derive the keys that find them."""

import hmac
import re
import secrets

from studies.keys import RandomKeyField as RandomKeyField
from studies.keys import key_from
from studies.keys import random_key as random_key

# Crockford's alphabet: no I, L, O or U, so that a secret can be copied by hand.
ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
SECRET_LENGTH = 20
_LOOK_ALIKES = str.maketrans("ILO", "110")
TICKET_LENGTH = 12
_SAVED = re.compile(rf"[{ALPHABET}]{{4}}(?:-[{ALPHABET}]{{4}}){{4}}")


def new_salt() -> str:
    return secrets.token_hex(32)


def new_secret() -> str:
    """Return what a respondent's browser holds: 100 random bits. The server never stores it."""
    return _random_code(SECRET_LENGTH)


def new_ticket() -> str:
    return _random_code(TICKET_LENGTH)


def spaced(code: str) -> str:
    """Return a code in groups of four characters, for people to read."""
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4))


def as_typed(text: str) -> str:
    """Return a code as it was issued, whatever the case, spaces, dashes and look-alike letters."""
    return "".join(filter(str.isalnum, text)).upper().translate(_LOOK_ALIKES)


def secret_in(text: str) -> str:
    """Return the secret in what was typed, or in a whole saved note that was pasted."""
    found = _SAVED.search(text)
    return as_typed(found[0] if found else text)


def respondent_key(*, salt: str, secret: str) -> int:
    """Return the primary key of the respondent who holds this secret."""
    return _key(salt, f"respondent:{secret}")


def ticket_key(*, salt: str, code: str) -> int:
    """Return the primary key of the ticket with this code, however it was typed."""
    return _key(salt, f"ticket:{as_typed(code)}")


def ticket_mark(*, secret: str, code: str) -> str:
    """Return what a browser keeps to know its own ticket again. The server stores none."""
    return f"{_key(secret, f'ticket:{as_typed(code)}'):x}"


def sealed(ticket_key: int, *, secret: str) -> int:
    """Hide a ticket's key from all who lack a respondent's secret, the server too; or unhide it."""
    return ticket_key ^ _key(secret, "seal")


def consent_mark(*, secret: str, version: int) -> str:
    """Return what shows that the holder of a secret has just agreed to a consent text."""
    return f"{_key(secret, f'agreed:{version}'):x}"[:8]


def owner_mark(secret: str) -> str:
    """Return what tells one person's pages from another's on a device. The server stores none."""
    return f"{_key(secret, 'owner'):x}"


def masked(key: int, *, salt: str, block_id: int) -> int:
    """Hide a respondent's key from all but the server, differently in each block; or unhide it."""
    return key ^ _key(salt, f"block:{block_id}")


def exported_id(key: int, *, simulated: bool = False) -> str:
    """Return the id that exports give a respondent, which says whether they are simulated."""
    return f"{'sim' if simulated else 'r'}-{key:016x}"


def _random_code(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))


def _key(salt: str, text: str) -> int:
    return key_from(hmac.digest(salt.encode(), text.encode(), "sha256"))
