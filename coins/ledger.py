"""Credit a voucher, redeem a reward, and reverse a mistake."""

from dataclasses import dataclass

from django.db import connection
from django.db.models import F

from coins import identity, lock
from coins.errors import Declined
from coins.models import Entry, Person, Reward, Scheme, Stock, Venue, Wallet
from coins.vouchers import Voucher
from studies.models import User

# A list, since free text at a desk would soon hold somebody's name.
REASONS = ("Wrong reward", "Wrong ID number", "Not handed over", "Reward returned")


@dataclass(frozen=True)
class Identity:
    number: str
    is_alternative: bool = False


@dataclass(frozen=True)
class Handover:
    entry: Entry
    # For an undo from the desk's page; it is never stored beside the entry. None for a form that
    # was sent again, which may hold another ID than the one that was charged.
    person_key: int | None

    @property
    def is_replay(self) -> bool:
        return self.person_key is None


def credit(*, voucher: Voucher, venue: Venue, by: User) -> Wallet:
    """Credit what the ledger has not credited yet, which for an older voucher is nothing."""
    with lock.on_duty(venue, by) as scheme:
        wallet, _ = Wallet.objects.get_or_create(pk=voucher.key("row"), study=venue.study)
        if (new := min(voucher.total, scheme.cap) - wallet.credited) > 0:
            wallet.credited += new
            _enter(Entry(wallet=wallet, venue=venue, kind=Entry.Kind.CREDIT, coins=new, staff=by))
        return wallet


def redeem(
    *, voucher: Voucher, reward: Reward, shown: Identity, venue: Venue, nonce: int, by: User
) -> Handover:
    """Hand a reward over, and charge the wallet and the person's limit.

    A form that is sent again charges nothing.
    """
    wallet = credit(voucher=voucher, venue=venue, by=by)
    with lock.on_duty(venue, by) as scheme:
        key = identity.person_key(scheme, venue, shown.number)
        if earlier := wallet.entries.filter(pk=nonce).first():
            return Handover(earlier, None)
        if shown.is_alternative and not scheme.alternative:
            raise Declined("A photo ID is needed", "This study allows no alternative.")
        wallet.refresh_from_db()
        stock = venue.stock.select_related("reward").filter(reward=reward).first()
        person = Person.objects.filter(pk=key).first() or Person(pk=key, study=venue.study)
        if stock is None or not stock.left:
            raise Declined("None left", f"{reward} is out of stock here. Offer another reward.")
        price = stock.reward.price
        _require_room(scheme, wallet, person, price)
        entry = Entry(
            pk=nonce,
            wallet=wallet,
            venue=venue,
            kind=Entry.Kind.REDEMPTION,
            coins=-price,
            reward=stock.reward,
            without_photo_id=shown.is_alternative,
            staff=by,
        )
        _enter(entry)
        _move(stock, 1, person, price)
        return Handover(entry, key)


def reverse(*, entry: Entry, person_key: int | None, reason: str, by: User) -> Entry:
    """Undo a redemption: the coins and the stock come back.

    So does the person's limit, but only by the `person_key` of that very handover. Nothing stored
    says whose it was, so an ID that is typed later could be anyone's.
    """
    with lock.on_duty(entry.venue, by):
        if earlier := Entry.objects.filter(reverses=entry).first():
            return earlier
        if entry.kind != Entry.Kind.REDEMPTION or reason not in REASONS:
            raise Declined("Not undone", "Only a reward can be undone, and it needs a reason.")
        person = None if person_key is None else Person.objects.get(pk=person_key)
        reversal = Entry(
            wallet=Wallet.objects.get(pk=entry.wallet_id),
            venue=entry.venue,
            kind=Entry.Kind.REVERSAL,
            coins=-entry.coins,
            reward=entry.reward,
            reverses=entry,
            reason=reason,
            without_photo_id=entry.without_photo_id,
            frees_limit=person is not None,
            staff=by,
        )
        _enter(reversal)
        _move(entry.venue.stock.get(reward=entry.reward), -1, person, entry.coins)
        return reversal


def _require_room(scheme: Scheme, wallet: Wallet, person: Person, price: int) -> None:
    if wallet.balance < price:
        raise Declined(
            "Not enough coins", f"It costs {price}, and the wallet has {wallet.balance}."
        )
    if person.redeemed + price > scheme.cap:
        where = " at this event" if scheme.scope == Scheme.Scope.EVENT else ""
        raise Declined(
            "Over this person’s limit",
            f"The limit is {scheme.cap} coins{where}, and this ID has redeemed {person.redeemed}.",
        )


def _enter(entry: Entry) -> None:
    entry.wallet.balance += entry.coins
    entry.wallet.save()
    entry.save(force_insert=True)


def _move(stock: Stock, count: int, person: Person | None, coins: int) -> None:
    stock.handed += count
    stock.save()
    if person is None:
        return
    person.redeemed += coins
    person.save()
    if connection.vendor == "postgresql":
        # Its `xmin` would tie this one person to the entry, so every person gets the same.
        Person.objects.filter(study=person.study_id).update(redeemed=F("redeemed"))
