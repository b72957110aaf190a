"""How much a run may ask."""

import math
from dataclasses import dataclass

from llms.client import Reply, Request
from llms.tokens import ceiling


@dataclass(frozen=True, kw_only=True)
class Budget:
    """It covers a whole run, cached replies included. `prices` are dollars a million tokens."""

    calls: float = math.inf
    dollars: float = math.inf
    prices: tuple[float, float] = (0, 0)
    judge_prices: tuple[float, float] = (0, 0)


class Account:
    """A request in flight holds the most that it could cost, until its reply tells."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.prices, self.dollars = budget, budget.prices, 0.0
        self.calls = self.cached = self.sent = self.received = 0
        self._held: dict[str, float] = {}

    def cost(self, sent: int, received: int) -> float:
        return (sent * self.prices[0] + received * self.prices[1]) / 1e6

    def admit(self, request: Request) -> bool:
        most = self.cost(*ceiling(request))
        if (
            self.calls + len(self._held) >= self.budget.calls
            or self.dollars + sum(self._held.values()) + most > self.budget.dollars
        ):
            return False
        self._held[request.id] = most
        return True

    def settle(self, reply: Reply) -> None:
        del self._held[reply.request.id]
        self.calls, self.cached = self.calls + 1, self.cached + reply.cached
        self.sent += reply.prompt_tokens
        self.received += reply.completion_tokens
        self.dollars += self.cost(reply.prompt_tokens, reply.completion_tokens)

    def shortfall(self, needed: int) -> str:
        if self.calls >= self.budget.calls:
            return f"Its budget is {self.calls:,} calls; raise that to {needed:,} to go on."
        whole = f", to about ${self.dollars / self.calls * needed:,.2f}," if self.calls else ""
        return f"Its budget of ${self.budget.dollars:g} allows no more; raise it{whole} to go on."
