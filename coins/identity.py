"""Know one person across wallets, by a hash of their ID number.

The hash's key is kept outside the database.
"""

import hashlib
import hmac
import secrets
import unicodedata
from pathlib import Path

from django.conf import settings

from coins.errors import Declined
from coins.models import Scheme, Venue
from coins.vouchers import Voucher
from studies.keys import key_from
from tabular.atomic_files import staged_file

SHORTEST_NUMBER = 4


def person_key(scheme: Scheme, venue: Venue, number: str) -> int:
    """Return the key of the person with this ID number, whatever its case and punctuation."""
    scope = venue.pk if scheme.scope == Scheme.Scope.EVENT else ""
    return key_from(hmac.digest(_key(scheme), f"{scope}:{_plain(number)}".encode(), "sha256"))


def seal(scheme: Scheme, voucher: Voucher, nonce: int, number: str) -> str:
    """Return the mark by which a handover knows its ID when that is shown again.

    Testing it takes the key, the wallet's number and the ID's number, and the database holds none
    of them. It differs for every handover, so it joins no two rows.
    """
    sealed = f"seal:{voucher.wallet}:{nonce}:{_plain(number)}"
    return hmac.digest(_key(scheme), sealed.encode(), "sha256")[:8].hex()


def make_key() -> str:
    """Write a new key to its file, and give the name by which it is found again."""
    key = secrets.token_bytes(32)
    check = hashlib.sha256(key).hexdigest()[:16]
    _path(check).parent.mkdir(mode=0o700, exist_ok=True)
    with staged_file(_path(check)) as draft:
        draft.write_bytes(key)
        draft.chmod(0o600)
    return check


def destroy_key(scheme: Scheme) -> None:
    """Delete the key for ID numbers.

    Without it, no ID number can ever be tested against the stored hashes.
    """
    _path(scheme.key_check).unlink(missing_ok=True)


def _plain(number: str) -> str:
    plain = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", number.casefold())))
    if len(plain) < SHORTEST_NUMBER:
        raise Declined("The ID number is too short", "Type all of it, as it is printed.")
    return plain


def _key(scheme: Scheme) -> bytes:
    try:
        return _path(scheme.key_check).read_bytes()
    except FileNotFoundError:
        # A new key would quietly give everyone a fresh limit.
        raise Declined(
            "IDs cannot be checked", "The server has lost its key for them. Tell the study’s lead."
        ) from None


def _path(check: str) -> Path:
    return settings.CIVIQ_HOME / "id-keys" / f"{check}.key"
