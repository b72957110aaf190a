"""Keep a run's budget in its row: the most that a call can cost is set aside before it is sent."""

import math

from items.drafting.models import Run
from items.drafting.plan import Estimate
from items.drafting.text_parts import PART_LENGTH
from llms.budget import Budget, Usage
from llms.client import Reply, Request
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


def reserve(run: Run, request: Request, endpoint: StoredEndpoint) -> bool:
    """Set aside the most that a call can use, or return False if the budget has no room for it.

    The caller is in a transaction.
    """
    run = Run.objects.select_for_update().get(pk=run.pk)
    held = Usage(tokens=run.reserved_tokens, dollars=run.reserved_dollars)
    held += endpoint.prices.most_for(request)
    if not run.budget.covers(Usage(tokens=run.tokens, dollars=run.dollars) + held):
        return False
    run.reserved_tokens, run.reserved_dollars = held.tokens, held.dollars
    run.save(update_fields=["reserved_tokens", "reserved_dollars"])
    return True


def settle(run: Run, reply: Reply, endpoint: StoredEndpoint) -> None:
    """Put a call's real cost in place of what was set aside. The caller saves the run."""
    most = endpoint.prices.most_for(reply.request)
    run.reserved_tokens -= most.tokens
    run.reserved_dollars -= most.dollars
    if not reply.cached:
        used = endpoint.prices.used_by(reply)
        run.calls += used.calls
        run.tokens += used.tokens
        run.dollars += used.dollars
