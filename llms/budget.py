"""Price calls to a model, and say whether they fit a budget."""

from dataclasses import dataclass
from typing import NamedTuple

from llms.chat import Request
from llms.tokens import ceiling


def in_dollars(amount: float) -> str:
    """Format US dollars, with four decimals for an amount under ten cents."""
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


@dataclass(frozen=True)
class Usage:
    """Counts what some calls used, or may use."""

    calls: int = 0
    tokens: int = 0
    dollars: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls, self.tokens + other.tokens, self.dollars + other.dollars
        )

    def __sub__(self, other: "Usage") -> "Usage":
        return self + Usage(-other.calls, -other.tokens, -other.dollars)


class Prices(NamedTuple):
    """Gives the US dollars for a million tokens sent, and for a million received."""

    sent: float = 0
    received: float = 0

    def cost(self, sent: int, received: int) -> float:
        """Return the US dollars that so many tokens cost."""
        return (sent * self.sent + received * self.received) / 1e6

    def most_for(self, request: Request) -> Usage:
        """Return the most that a request can use."""
        return self.call(*ceiling(request))

    def call(self, sent: int, received: int) -> Usage:
        """Return the usage of one call with so many tokens."""
        return Usage(1, sent + received, self.cost(sent, received))


UNPRICED = Prices()


@dataclass(frozen=True)
class Budget:
    """Limits what a whole run may use. None means no limit."""

    dollars: float | None = None
    tokens: int | None = None
    calls: float | None = None

    def __str__(self) -> str:
        limits = [] if self.dollars is None else [in_dollars(self.dollars)]
        limits += [] if self.tokens is None else [f"{self.tokens:,} tokens"]
        limits += [] if self.calls is None else [f"{self.calls:,} calls"]
        return " and ".join(limits) or "none"

    def covers(self, usage: Usage) -> bool:
        """Return whether the usage is within every limit."""
        return (
            (self.dollars is None or usage.dollars <= self.dollars)
            and (self.tokens is None or usage.tokens <= self.tokens)
            and (self.calls is None or usage.calls <= self.calls)
        )

    def lacks_prices(self, prices: Prices) -> bool:
        """Return whether it has a limit in dollars, which no call at these prices could reach."""
        return self.dollars is not None and not any(prices)
