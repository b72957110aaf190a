"""Suggest a run's budget, and keep what it has spent in its row."""

import math

from django.db.models import F

from items.drafting.models import Run
from items.drafting.plan import Estimate
from items.drafting.text_parts import PART_LENGTH
from llms.account import Account
from llms.budget import Budget, Usage
from llms.models import StoredEndpoint
from studies.errors import Refused


def require_prices(budget: Budget, endpoint: StoredEndpoint) -> None:
    """Refuse a budget in dollars for an endpoint that has no prices."""
    if budget.lacks_prices(endpoint.prices):
        raise Refused(f"No prices are set for {endpoint.model}, so give the budget in tokens.")


def ample(estimate: Estimate, endpoint: StoredEndpoint) -> Budget:
    """Suggest twice the estimate, for further tries, plus what the last call needs set aside."""
    last = (2 * PART_LENGTH, estimate.longest_reply)
    if estimate.dollars:
        return Budget(dollars=math.ceil(100 * (2 * estimate.dollars + endpoint.cost(*last))) / 100)
    return Budget(tokens=1_000 * math.ceil((2 * estimate.tokens + sum(last)) / 1_000))


class Spending:
    """Holds the account that a run's calls are charged to, and copies it to the run's row."""

    def __init__(self, run: Run) -> None:
        self._row = Run.objects.filter(pk=run.pk)
        now = self._row.get()
        earlier = Usage(
            now.calls, now.tokens + now.reserved_tokens, now.dollars + now.reserved_dollars
        )
        self.account = Account(now.budget, earlier=earlier, counts_cached=False)
        self._spent, self._reserved = earlier, Usage()

    def save(self) -> None:
        """Add what has changed since last time, so that a killed run still counts it."""
        spent = self.account.spent
        reserved = self.account.at_most - spent
        if (spent, reserved) == (self._spent, self._reserved):
            return
        more, held = spent - self._spent, reserved - self._reserved
        self._row.update(
            calls=F("calls") + more.calls,
            tokens=F("tokens") + more.tokens,
            dollars=F("dollars") + more.dollars,
            reserved_tokens=F("reserved_tokens") + held.tokens,
            reserved_dollars=F("reserved_dollars") + held.dollars,
        )
        self._spent, self._reserved = spent, reserved
