"""Admit a voucher's holder to an event: once to each, while there is room."""

from coins import lock
from coins.errors import Declined
from coins.models import Admission, Venue
from coins.vouchers import Voucher
from studies.models import User


def admit(*, voucher: Voucher, venue: Venue, nonce: int, by: User) -> bool:
    """Admit a voucher's holder. Return False where this very form has admitted them already."""
    with lock.on_duty(venue, by):
        if venue.event_id is None:
            raise Declined("The standing desk has no door", "Choose an event.")
        if earlier := venue.admissions.filter(pk=_key(voucher, venue)).first():
            if earlier.nonce == nonce:
                return False
            raise Declined("Pass already used", "Someone has come in on this pass.")
        venue.refresh_from_db(fields=["capacity"])
        if venue.capacity is not None and venue.admissions.count() >= venue.capacity:
            raise Declined("The event is full", f"All {venue.capacity:,} places are taken.")
        Admission.objects.create(pk=_key(voucher, venue), venue=venue, nonce=nonce)
        return True


def take_back(*, voucher: Voucher, venue: Venue, nonce: int, by: User) -> None:
    """Undo the admission that the form with this nonce made."""
    with lock.on_duty(venue, by):
        venue.admissions.filter(pk=_key(voucher, venue), nonce=nonce).delete()


def _key(voucher: Voucher, venue: Venue) -> int:
    return voucher.key(f"pass to {venue.pk}")
