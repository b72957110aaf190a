"""Let the lead set the rules, the rewards, and each venue's stock."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from coins import access, identity, lock, money
from coins.models import Reward, Scheme, Venue
from studies import audit, closing
from studies.errors import Refused
from studies.models import Event, Study, User


def scheme_of(study: Study) -> Scheme:
    """Return the study's coin rules, or the default ones if none are stored."""
    stored = Scheme.objects.filter(study=study).first()
    return stored or Scheme(study=study, currency=money.currency_in(study.time_zone))


def set_rules(
    *,
    study: Study,
    per_block: int,
    cap: int,
    scope: str,
    alternative: str,
    currency: str = "",
    by: User | None,
) -> None:
    """Change the coin rules. Once they have started, the figures can only go up."""
    access.SET_RULES.require(by, study)
    with lock.exclusive(study.pk) as scheme:
        if scheme.state != Scheme.State.DRAFT and (
            per_block < scheme.per_block or cap < scheme.cap
        ):
            raise Refused("People have been promised these coins, so the figures can only go up.")
        if scope != scheme.scope and study.wallets.filter(entries__kind="redemption").exists():
            raise Refused("Rewards have been handed over, so the limit’s scope cannot change.")
        if dearer := study.rewards.filter(price__gt=cap).first():
            raise Refused(f"{dearer} costs more than the cap, so nobody could get it.")
        rules: dict[str, Any] = {"per_block": per_block, "cap": cap, "scope": scope}
        rules["currency"] = currency or scheme.currency
        changed = Scheme.objects.filter(pk=scheme.pk).exclude(**rules, alternative=alternative)
        if changed.update(**rules, alternative=alternative):
            audit.record("coins.rules_set", study, study=study, by=by, **rules)


def start(*, study: Study, by: User | None) -> None:
    """Start the coins, and make the key for ID numbers.

    From now on respondents see a wallet, with coins for earlier blocks too.
    """
    access.SET_RULES.require(by, study)
    with lock.exclusive(study.pk) as scheme:
        if scheme.state == Scheme.State.CLOSED:
            raise Refused("The desks are closed for good.")
        if scheme.state == Scheme.State.DRAFT:
            closing.require_open(study)
            if not study.venues.exists():
                raise Refused("Open a desk first, so that people have somewhere to go.")
            scheme.state, scheme.key_check = Scheme.State.RUNNING, identity.make_key()
            scheme.save()
            audit.record("coins.started", study, study=study, by=by)


def close(*, study: Study, by: User | None) -> None:
    """End earning and redeeming for good, and destroy the key for ID numbers."""
    access.SET_RULES.require(by, study)
    with lock.exclusive(study.pk) as scheme:
        if scheme.state == Scheme.State.RUNNING:
            scheme.state = Scheme.State.CLOSED
            scheme.save()
            audit.record("coins.closed", study, study=study, by=by)
    identity.destroy_key(scheme)


def set_reward(
    *, study: Study, name: str, price: int, cost: Decimal | None, by: User | None
) -> Reward:
    """Add a reward, or change the one of this name. With no `cost`, it keeps the one that it has.

    Earlier entries keep their own price and cost.
    """
    access.SET_RULES.require(by, study)
    with lock.exclusive(study.pk) as scheme:
        if not 0 < price <= scheme.cap:
            raise Refused(f"A price is from 1 coin to the cap, which is {scheme.cap}.")
        reward = study.rewards.filter(name__iexact=name).first() or Reward(study=study, name=name)
        cost = reward.cost if cost is None else cost
        if (reward.price, reward.cost) != (price, cost):
            reward.price, reward.cost = price, cost
            reward.save()
            audit.record("reward.set", reward, study=study, by=by, price=price, cost=str(cost))
        return reward


def remove_reward(*, reward: Reward, by: User | None) -> None:
    access.SET_RULES.require(by, reward.study)
    with lock.exclusive(reward.study_id):
        if reward.entries.exists():
            raise Refused(f"{reward} is in the ledger. To stop offering it, leave none in stock.")
        audit.record("reward.removed", reward, study=reward.study, by=by)
        reward.delete()


def open_venue(*, study: Study, event: Event | None, by: User | None) -> Venue:
    """Open the desk and door of an event or, without one, the standing desk."""
    access.SET_RULES.require(by, study)
    with lock.exclusive(study.pk):
        venue, is_new = study.venues.get_or_create(event=event)
        if is_new:
            audit.record("desk.opened", venue, study=study, by=by)
        return venue


def equip(*, venue: Venue, supplied: Mapping[Reward, int], by: User | None, **limits: Any) -> None:
    """Set how many of each reward a venue has had in all, and its capacity, goal and budget."""
    access.SET_RULES.require(by, venue.study)
    with lock.exclusive(venue.study_id):
        Venue.objects.filter(pk=venue.pk).update(**limits)
        for reward, count in supplied.items():
            stock, _ = venue.stock.get_or_create(reward=reward)
            if count < stock.handed:
                raise Refused(f"{stock.handed:,} of {reward} have been handed over already.")
            stock.supplied = count
            stock.save()
        said = {name: str(limit) for name, limit in limits.items() if limit is not None}
        stocked = ", ".join(f"{count} × {reward}" for reward, count in supplied.items())
        audit.record("desk.equipped", venue, study=venue.study, by=by, stock=stocked, **said)
