"""Credit a voucher, redeem a reward, and reverse a mistake."""

from dataclasses import dataclass
from functools import partial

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
    # was sent again with another ID than the one that was charged.
    person_key: int | None
    is_replay: bool = False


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
        seal = identity.seal(scheme, voucher, nonce, shown.number)
        if earlier := wallet.entries.filter(pk=nonce).first():
            return Handover(earlier, key if earlier.seal == seal else None, is_replay=True)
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
            cost=stock.reward.cost,
            seal=seal,
            without_photo_id=shown.is_alternative,
            staff=by,
        )
        _enter(entry)
        _move(stock, 1)
        _charge(person, price)
        return Handover(entry, key)


def payer_of(*, entry: Entry, voucher: Voucher, number: str, by: User) -> int:
    """Return the key of the person who was charged for a handover, or refuse any other ID."""
    with lock.on_duty(entry.venue, by) as scheme:
        key = identity.person_key(scheme, entry.venue, number)
        # Handovers from before seals were kept have only the person's total to go by.
        if entry.seal and entry.seal != identity.seal(scheme, voucher, entry.pk, number):
            raise _another_id()
        return key


def reverse(*, entry: Entry, person_key: int | None, reason: str, by: User) -> Entry:
    """Undo a redemption: the coins, the stock and the money come back, once.

    So does the limit of the person whose key comes from the handover or from `payer_of`. If the
    undo was first made without that key, making it again with the key frees the limit then.
    """
    with lock.on_duty(entry.venue, by):
        if entry.kind != Entry.Kind.REDEMPTION or reason not in REASONS:
            raise Declined("Not undone", "Only a reward can be undone, and it needs a reason.")
        earlier = Entry.objects.filter(reverses=entry).first()
        frees_limit = False
        if person_key is not None and (earlier is None or earlier.holds_limit):
            _free(person_key, -entry.coins)
            frees_limit = True
        wallet = Wallet.objects.get(pk=entry.wallet_id)
        line = partial(Entry, wallet=wallet, venue=entry.venue, frees_limit=frees_limit, staff=by)
        if earlier:
            if frees_limit:
                _enter(line(kind=Entry.Kind.FREEING, coins=0, reverses=earlier))
            return earlier
        reversal = line(
            kind=Entry.Kind.REVERSAL,
            coins=-entry.coins,
            reward=entry.reward,
            cost=-entry.cost,
            reverses=entry,
            reason=reason,
            without_photo_id=entry.without_photo_id,
        )
        _enter(reversal)
        _move(entry.venue.stock.get(reward=entry.reward), -1)
        return reversal


def _free(person_key: int, coins: int) -> None:
    person = Person.objects.filter(pk=person_key, redeemed__gte=coins).first()
    if person is None:
        raise _another_id()
    _charge(person, -coins)


def _another_id() -> Declined:
    return Declined(
        "Not the same ID",
        "This ID was not charged for that reward. Check each digit, or leave it empty.",
    )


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


def _move(stock: Stock, count: int) -> None:
    stock.handed += count
    stock.save()


def _charge(person: Person, coins: int) -> None:
    person.redeemed += coins
    person.save()
    if connection.vendor == "postgresql":
        # Its `xmin` would tie this one person to the entry, so every person gets the same.
        Person.objects.filter(study=person.study_id).update(redeemed=F("redeemed"))
