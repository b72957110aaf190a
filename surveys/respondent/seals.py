"""Open what a shared device sealed when its user left. The other half is static/seal.js.

A seal is ECDH on P-256 with a pair made for that seal, then HKDF-SHA-256 and AES-256-GCM. The
site's own pair follows from its secret key, so there is nothing more to store or to back up.
"""

from base64 import b64decode, b64encode
from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.utils.crypto import salted_hmac

from surveys.respondent.errors import NotNow

_CURVE = ec.SECP256R1()
_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


def public_key() -> str:
    """Return the site's public key as an uncompressed point, in base64."""
    key = _private_key(settings.SECRET_KEY).public_key()
    return b64encode(key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)).decode()


def unseal(sealed: str) -> str:
    """Return the form that a phone sealed.

    The phone keeps one that cannot be opened, since the site may get its old key back.
    """
    try:
        point, nonce, text = sealed.split(".")
        cipher = AESGCM(_key(point, "answers"))
        return cipher.decrypt(b64decode(nonce), b64decode(text), None).decode().rstrip(" ")
    except (InvalidTag, ValueError):
        raise NotNow("block_unknown") from None


def draft_key(point: str, *, owner: str) -> str:
    """Return the key of a sealed draft. It opens nothing that was sealed for another owner.

    Raise ValueError if `point` is not on the curve.
    """
    return b64encode(_key(point, f"draft:{owner}")).decode()


def _key(point: str, purpose: str) -> bytes:
    raw = b64decode(point)
    theirs = ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, raw)
    shared = _private_key(settings.SECRET_KEY).exchange(ec.ECDH(), theirs)
    return HKDF(hashes.SHA256(), 32, salt=raw, info=purpose.encode()).derive(shared)


@lru_cache(maxsize=1)
def _private_key(secret: str) -> ec.EllipticCurvePrivateKey:
    # Twice the bits that are needed, so that the remainder has no bias to speak of.
    seed = salted_hmac("seals", "", secret, algorithm="sha512").digest()
    return ec.derive_private_key(int.from_bytes(seed) % (_ORDER - 1) + 1, _CURVE)
