"""Work out what a respondent sees of their coins. It reads the ledger, and writes nothing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import F

from coins.models import Reward, Scheme, Stock
from coins.vouchers import Voucher
from studies import plain_sql
from studies.models import Study

# Both are plain SQL, as they run for every block.
_RULES_AND_WALLET = f"""
SELECT {plain_sql.columns(Scheme)}, COALESCE(w.credited, 0), COALESCE(w.credited - w.balance, 0)
FROM coins_scheme LEFT JOIN coins_wallet w ON w.id = %s
WHERE coins_scheme.study_id = %s AND coins_scheme.state = 'running'
"""
_IN_STOCK = """
coins_reward WHERE study_id = %s AND EXISTS
    (SELECT 1 FROM coins_stock s WHERE s.reward_id = coins_reward.id AND s.handed < s.supplied)
ORDER BY price, id
"""


@dataclass(frozen=True)
class Milestone:
    """Hold a reward, and how far a respondent is from it."""

    reward: Reward
    coins_short: int
    blocks_short: int | None  # None where the cap puts it out of reach


@dataclass(frozen=True)
class Earnings:
    """Hold a respondent's coins: those that they can spend, and those that still wait."""

    voucher: Voucher
    scheme: Scheme
    finished_blocks: int
    credited: int  # by a desk, which after a restore may be more than the voucher shows
    spent: int

    def after(self, finished_blocks: int, *, waiting: int = 0) -> "Earnings":
        """Return the coins after so many blocks. The voucher leaves out those that are waiting."""
        voucher = replace(self.voucher, total=self.scheme.earned(finished_blocks - waiting))
        return replace(self, voucher=voucher, finished_blocks=finished_blocks)

    @cached_property
    def total(self) -> int:
        """Return the coins that were earned, with those that wait."""
        return self._total_after(0)

    @property
    def balance(self) -> int:
        """Return what a desk would let them spend now."""
        return max(self.voucher.total, self.credited) - self.spent

    @property
    def unspent(self) -> int:
        return self.total - self.spent

    @property
    def waiting(self) -> int:
        return self.unspent - self.balance

    @property
    def last_gain(self) -> int:
        """Return what the latest finished block earned."""
        return self.total - self._total_after(-1) if self.finished_blocks else 0

    @property
    def next_gain(self) -> int:
        """Return what the next block will earn."""
        return self._total_after(1) - self.total

    @property
    def left_to_earn(self) -> int:
        return self.scheme.cap - self.total

    @cached_property
    def milestones(self) -> list[Milestone]:
        """Return the rewards in stock, the cheapest first."""
        return list(map(self._milestone, plain_sql.every(Reward, _IN_STOCK, self.scheme.pk)))

    @property
    def next_milestone(self) -> Milestone | None:
        """Return the cheapest reward that more blocks would pay for."""
        return next((each for each in self.milestones if each.blocks_short), None)

    @property
    def best_reward(self) -> Reward | None:
        """Return the dearest reward that the balance pays for now."""
        rewards = (each.reward for each in reversed(self.milestones))
        return next((reward for reward in rewards if reward.price <= self.balance), None)

    def _total_after(self, more_blocks: int) -> int:
        return max(self.scheme.earned(self.finished_blocks + more_blocks), self.credited)

    def _milestone(self, reward: Reward) -> Milestone:
        short = max(reward.price - self.unspent, 0)
        if short > self.left_to_earn:
            return Milestone(reward, short, None)
        needed = math.ceil((self.total + short) / self.scheme.per_block)
        return Milestone(reward, short, needed - self.finished_blocks if short else 0)


def earnings(study: Study, *, secret: str) -> Earnings | None:
    """Return a respondent's coins before any block is counted, or None if the study pays none."""
    voucher = Voucher.of(study, secret=secret, total=0)
    for *rules, credited, spent in plain_sql.rows(_RULES_AND_WALLET, voucher.key("row"), study.pk):
        return Earnings(voucher, plain_sql.instance(Scheme, iter(rules)), 0, credited, spent)
    return None


def rewards_on_offer(study: Study, event_id: int) -> list[Reward]:
    """Return the rewards that an event's desks have in stock, while the study pays coins."""
    stocked = Stock.objects.filter(venue__event=event_id, handed__lt=F("supplied"))
    running = study.rewards.filter(study__scheme__state=Scheme.State.RUNNING)
    return list(running.filter(stock__in=stocked))
