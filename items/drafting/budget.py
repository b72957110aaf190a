"""Keep a run within its budget: the most that a call can cost is set aside before it is sent."""

import math
from dataclasses import dataclass

from django.db.models import F, Q

from items.drafting.models import Run, in_dollars
from items.drafting.plan import Estimate
from items.drafting.text_parts import PART_LENGTH
from llms.client import Reply, Request
from llms.models import StoredEndpoint
from llms.tokens import ceiling
from studies.errors import Refused


@dataclass(frozen=True)
class Budget:
    dollars: float | None = None
    tokens: int | None = None

    def __str__(self) -> str:
        limits = [] if self.dollars is None else [in_dollars(self.dollars)]
        limits += [] if self.tokens is None else [f"{self.tokens:,} tokens"]
        return " and ".join(limits) or "none"

    def check(self, endpoint: StoredEndpoint) -> None:
        if self.dollars is not None and not (endpoint.input_price or endpoint.output_price):
            raise Refused(f"No prices are set for {endpoint.model}, so give the budget in tokens.")


def ample(estimate: Estimate, endpoint: StoredEndpoint) -> Budget:
    """Twice the estimate, for further tries, and what the last call needs set aside."""
    last = (2 * PART_LENGTH, estimate.longest_reply)
    if estimate.dollars:
        return Budget(dollars=math.ceil(100 * (2 * estimate.dollars + endpoint.cost(*last))) / 100)
    return Budget(tokens=1_000 * math.ceil((2 * estimate.tokens + sum(last)) / 1_000))


def reserve(run: Run, request: Request, endpoint: StoredEndpoint) -> bool:
    """False if the budget has no room for the call."""
    most = ceiling(request)
    tokens = F("reserved_tokens") + sum(most)
    dollars = F("reserved_dollars") + endpoint.cost(*most)
    with_room = Run.objects.filter(
        Q(token_budget=None) | Q(token_budget__gte=F("tokens") + tokens),
        Q(dollar_budget=None) | Q(dollar_budget__gte=F("dollars") + dollars),
        pk=run.pk,
    )
    return bool(with_room.update(reserved_tokens=tokens, reserved_dollars=dollars))


def settle(run: Run, reply: Reply, endpoint: StoredEndpoint) -> None:
    """Put a call's real cost in place of what was set aside. The caller saves the run."""
    most = ceiling(reply.request)
    run.reserved_tokens -= sum(most)
    run.reserved_dollars -= endpoint.cost(*most)
    if not reply.cached:
        run.calls += 1
        run.tokens += reply.prompt_tokens + reply.completion_tokens
        run.dollars += endpoint.cost(reply.prompt_tokens, reply.completion_tokens)
