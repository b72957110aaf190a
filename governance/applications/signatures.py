"""Record signatures on the covenant and its data use agreement."""

from collections.abc import Collection
from dataclasses import dataclass

from governance import notices
from governance.applications import lock
from governance.applications.models import Signature
from governance.covenant.models import Covenant
from governance.public_forms import PublicRefusal
from studies import audit
from studies.errors import Refused
from studies.models import User


@dataclass(frozen=True)
class Assent:
    """Hold what somebody read, ticked and typed."""

    covenant: Covenant
    renounced: Collection[str]
    name: str


def sign(*, assent: Assent, by: User) -> Signature:
    """Record a signature on the covenant in force, and mail the signer a copy.

    Call it inside `lock.exclusive` for the signer.
    """
    covenant, study = assent.covenant, assent.covenant.study
    if not by.email:
        raise Refused("Confirm an email address on your account page first.")
    if covenant != study.covenants.latest():
        raise PublicRefusal("access.outdated")
    if missing := [use for use in covenant.forbidden_uses if use not in assent.renounced]:
        raise Refused(f"Renounce every forbidden use. This one is left: {missing[0]}")
    if not assent.name.strip():
        raise Refused("Type your full name to sign.")
    signature = Signature.objects.create(
        signer=by, covenant=covenant, digest=covenant.digest, name=assent.name, email=by.email
    )
    audit.record("covenant.signed", covenant, study=study, by=by, digest=signature.digest)
    notices.tell([by], "applications/mail/signed", study=study, signature=signature)
    return signature


def sign_new_version(*, assent: Assent, by: User) -> Signature:
    """Sign a newer version of the covenant, unless this person has already."""
    with lock.exclusive(by.pk):
        signed = by.signatures.filter(covenant=assent.covenant).first()
        return signed or sign(assent=assent, by=by)
