"""Work out what was earned, credited, redeemed and stocked, and whether it all adds up."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import Coalesce

from coins import lock
from coins.models import Entry, Person, Scheme, Stock, Venue
from studies.models import Study

# Coins are earned by finishing blocks, which only a higher package can count.
_earners: list[Callable[[Scheme], int]] = []


def earner(count: Callable[[Scheme], int]) -> Callable[[Scheme], int]:
    """Register a function that counts the coins earned under a scheme."""
    _earners.append(count)
    return count


@dataclass(frozen=True)
class Account:
    """Hold one venue's figures."""

    venue: Venue
    admitted: int
    stock: list[Stock]
    credited: int
    redeemed: int  # net of reversals
    reversals: int
    without_photo_id: int
    spent: Decimal  # on the rewards that were handed over, each at its cost then

    @property
    def stocked(self) -> Decimal:
        """Return what was spent, and what the rewards that are left would add to it."""
        return sum((each.left * each.reward.cost for each in self.stock), self.spent)

    @property
    def is_overspent(self) -> bool:
        """Tell whether the rewards handed over cost more than the budget."""
        return self.venue.budget is not None and self.spent > self.venue.budget

    @property
    def is_over_budget(self) -> bool:
        """Tell whether the rewards supplied would cost more than the budget."""
        return self.venue.budget is not None and self.stocked > self.venue.budget


@dataclass(frozen=True)
class Books:
    earned: int
    accounts: list[Account]
    discrepancies: list[str]

    @property
    def credited(self) -> int:
        return sum(account.credited for account in self.accounts)

    @property
    def redeemed(self) -> int:
        return sum(account.redeemed for account in self.accounts)

    @property
    def unspent(self) -> int:
        return self.earned - self.redeemed

    @property
    def spent(self) -> Decimal:
        return sum((account.spent for account in self.accounts), Decimal(0))


def books_of(study: Study) -> Books:
    """Return a study's books, with every discrepancy that they show."""
    # Under the lock, or a redemption between two queries would look like a discrepancy.
    with lock.exclusive(study.pk) as scheme:
        accounts, discrepancies = _accounts(study), _discrepancies(study, scheme)
    earned = 0 if scheme.state == Scheme.State.DRAFT else sum(each(scheme) for each in _earners)
    if sum(account.credited for account in accounts) > earned:
        discrepancies.append("More coins were credited than finished blocks have earned.")
    return Books(earned, accounts, discrepancies)


def _total(field: str, where: Q | None = None) -> Coalesce:
    return Coalesce(Sum(field, filter=where), 0)


def _accounts(study: Study) -> list[Account]:
    is_credit = Q(entries__kind=Entry.Kind.CREDIT)
    without_id = Q(entries__without_photo_id=True)
    venues = study.venues.select_related("event").prefetch_related("stock__reward")
    admitted = dict(study.venues.values_list("pk").annotate(Count("admissions")))
    figures = study.venues.values_list("pk").annotate(
        credited=_total("entries__coins", is_credit),
        redeemed=-_total("entries__coins", Q(entries__reward__isnull=False)),
        reversals=Count("entries", filter=Q(entries__kind=Entry.Kind.REVERSAL)),
        without=Count("entries", filter=without_id & Q(entries__kind=Entry.Kind.REDEMPTION))
        - Count("entries", filter=without_id & Q(entries__kind=Entry.Kind.REVERSAL)),
        spent=Sum("entries__cost", default=Decimal(0)),
    )
    by_venue = {pk: rest for pk, *rest in figures}
    return [
        Account(venue, admitted[venue.pk], list(venue.stock.all()), *by_venue[venue.pk])
        for venue in venues
    ]


def _discrepancies(study: Study, scheme: Scheme) -> list[str]:
    """Check each running total against the same figure worked out from the ledger's entries."""
    entries = Entry.objects.filter(wallet__study=study)
    wallets = study.wallets.annotate(
        by_entries=_total("entries__coins"),
        by_credits=_total("entries__coins", Q(entries__kind=Entry.Kind.CREDIT)),
    )
    sound = wallets.filter(balance=F("by_entries"), credited=F("by_credits"))
    handed: Counter[tuple[int, int]] = Counter()
    moves = entries.exclude(reward=None).values_list("venue", "reward", "kind")
    for venue, reward, kind, count in moves.annotate(Count("pk")):
        handed[venue, reward] += count if kind == Entry.Kind.REDEMPTION else -count
    stock = Stock.objects.filter(venue__study=study).select_related("venue__event", "reward")
    people = Person.objects.filter(study=study)
    is_freed = Q(frees_limit=True) | Q(reversal__kind=Entry.Kind.FREEING)
    charged = entries.filter(Q(kind=Entry.Kind.REDEMPTION) | is_freed)
    by_people = people.aggregate(total=_total("redeemed"))["total"]
    checks = {
        "A wallet’s balance differs from its entries.": sound.count() != study.wallets.count(),
        "A wallet was credited above the cap.": wallets.filter(credited__gt=scheme.cap).exists(),
        "A person redeemed above the cap.": people.filter(redeemed__gt=scheme.cap).exists(),
        "What people redeemed differs from what wallets paid.": by_people
        != -charged.aggregate(total=_total("coins"))["total"],
    } | {
        f"The count of {each} differs from the ledger.": each.handed
        != handed[each.venue_id, each.reward_id]
        for each in stock
    }
    return [fault for fault, is_found in checks.items() if is_found]
