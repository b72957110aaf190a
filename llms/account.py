"""Keep a run within its budget, try by try.

The most that a try can use is held before it is sent, and what the server counted takes that place
afterwards. What may have been billed but was never counted stays on the account as a doubt.
"""

from dataclasses import replace

from llms.budget import Budget, Prices, Usage, in_dollars
from llms.chat import Endpoint, Reply, Request
from llms.errors import OverBudget
from llms.tokens import ceiling

# The tokens that a reply is taken to reach where its limit does not hold. It is the most that
# Gemini 2.5 may be told to spend on reasoning.
UNLIMITED_REPLY = 32_768
# After so many replies within their limits, less is kept back against one that is not.
_REPLIES_TO_TRUST = 16
_TRUSTED_REPLY = 8_192


class Account:
    """Counts what one run has used, at every endpoint that it asks.

    A run that is resumed from the cache counts the cached replies as spent. One that keeps its own
    total passes that as `earlier`, with `counts_cached=False`.
    """

    def __init__(
        self, budget: Budget, *, earlier: Usage | None = None, counts_cached: bool = True
    ) -> None:
        self.budget, self.counts_cached = budget, counts_cached
        self.spent = earlier or Usage()  # Its calls are replies, and its cost is that of all tries.
        self.cached = self.sent = self.received = 0
        self.estimated = 0  # replies for which the server counted no tokens
        self._earlier_losses = Usage()
        self._meters: dict[tuple[str, str, Prices], Meter] = {}

    @property
    def at_most(self) -> Usage:
        """The most that can have been billed, with the tries in flight and those never counted."""
        before = self.spent + self._earlier_losses
        return sum((meter.unsettled for meter in self._meters.values()), before)

    @property
    def losses(self) -> Usage:
        """The most that tries which left no reply can have used. No cache remembers those."""
        return sum((meter.losses for meter in self._meters.values()), self._earlier_losses)

    def resume(self, losses: Usage) -> None:
        """Allow for the `losses` that the run had when it last stopped."""
        self._earlier_losses = losses

    def meter(self, endpoint: Endpoint, prices: Prices) -> "Meter":
        """Return the meter of an endpoint, which remembers how that server has behaved."""
        key = endpoint.base_url, endpoint.model, prices
        return self._meters.setdefault(key, Meter(self, prices))


class Meter:
    """Charges the tries at one endpoint to an account, and learns whether its limits hold."""

    def __init__(self, account: Account, prices: Prices) -> None:
        self._account, self._prices = account, prices
        self._held = Usage()  # the tries in flight
        self._uncounted = Usage()  # what replies may have used beyond their estimates
        self._doubted = Usage()  # tries that left neither a reply nor a count
        self._wasted = Usage()  # tries that left a count, and no reply
        self._within_limit = 0  # replies that kept to their limit
        self._overrun = 0  # the tokens of the longest reply that did not
        self._takes_limit = True

    @property
    def is_idle(self) -> bool:
        return not self._held.calls

    @property
    def unsettled(self) -> Usage:
        """The most that the tries in flight, and those that were never counted, can have used."""
        return self._held + self._at_worst(self._uncounted + self._doubted)

    @property
    def losses(self) -> Usage:
        return self._at_worst(self._doubted) + self._wasted

    def hold(self, request: Request) -> bool:
        """Hold the most that a try can use, or return False if the budget has no room for it."""
        most = self._prices.most_for(request)
        if not self._account.budget.covers(self._account.at_most + self._room_for(most)):
            return False
        self._held += most
        return True

    def release(self, request: Request) -> None:
        """Give back what was held for a try."""
        self._held -= self._prices.most_for(request)
        if self.is_idle:
            self._held = Usage()  # Rounding would otherwise leave a little behind.

    def charge(self, request: Request, sent: int, received: int) -> None:
        """Charge a try that left no reply, and whose tokens the server counted."""
        self._wasted += self._spend(sent, received)
        self._learn(request, received)

    def doubt(self, request: Request) -> None:
        """Allow for a try that may have been billed, though nobody counted its tokens."""
        self._doubted += self._prices.most_for(request)

    def settle(self, reply: Reply) -> None:
        """Charge a reply. A cached one shows how the server behaves, as a new one does."""
        account, request = self._account, reply.request
        sent, received = reply.prompt_tokens, reply.completion_tokens
        account.cached += reply.cached
        if "max_tokens" in reply.dropped:
            self.lose_limit()
        if received:
            # An estimate can be too high, so it must be well past the limit to show an overrun.
            self._learn(request, received // 2 if reply.tokens_estimated else received)
        if reply.cached and not account.counts_cached:
            return
        account.spent += Usage(calls=1)
        self._spend(sent, received)
        if reply.tokens_estimated:
            most_sent, most_received = ceiling(request)
            if reply.filtered and not received:
                self._uncounted += replace(self._prices.call(most_sent - sent, 0), calls=0)
            else:
                more = max(most_sent - sent, 0), max(most_received - received, 0)
                self._uncounted += self._prices.call(*more)
                account.estimated += 1

    def settle_aside(self, reply: Reply) -> None:
        """Charge a reply that the client asked for on its own behalf."""
        if reply.tokens_estimated:
            self.doubt(reply.request)
        else:
            self.charge(reply.request, reply.prompt_tokens, reply.completion_tokens)

    def lose_limit(self) -> None:
        """Note that the server takes no limit on a reply."""
        self._takes_limit = False

    def shortfall(self, request: Request) -> OverBudget:
        """Return the error that says why the budget has no room for a request."""
        account, budget = self._account, self._account.budget
        if not budget.covers(Usage(calls=account.spent.calls + 1)):
            return OverBudget(f"Its budget of {budget.calls:,} calls is used up.")
        room = self._room_for(self._prices.most_for(request))
        is_money = not budget.covers(Usage(dollars=(account.at_most + room).dollars))

        def shown(usage: Usage) -> str:
            return in_dollars(usage.dollars) if is_money else f"{usage.tokens:,} tokens"

        limit = shown(Usage(tokens=budget.tokens or 0, dollars=budget.dollars or 0))
        used = f"{shown(account.spent)} is spent"
        if shown(account.at_most) != shown(account.spent):
            caveat = "; any hidden reasoning is not included" if account.estimated else ""
            most = shown(account.at_most)
            used += f" (up to {most}, with calls that the server did not count{caveat})"
        why = ", since the server keeps to no limit on tokens" if self._is_unlimited else ""
        return OverBudget(
            f"Its budget of {limit} allows no more: {used}, and the next call could take "
            f"{shown(room)}{why}.",
            kept_back=(account.at_most - account.spent + room).dollars,
        )

    @property
    def _is_unlimited(self) -> bool:
        return bool(self._overrun) or not self._takes_limit

    def _room_for(self, most: Usage) -> Usage:
        """Return the room that one more try needs.

        Tries go side by side only while the budget could bear all of them passing their limits.
        """
        if self.is_idle and not self._is_unlimited:
            return most
        return most + self._surprise(self._held.calls + 1)

    def _at_worst(self, tries: Usage) -> Usage:
        """Return the most that tries with no count can have used, given what was held for them."""
        may_overrun = self._is_unlimited or not self._within_limit
        return Usage(0, tries.tokens, tries.dollars) + self._surprise(tries.calls * may_overrun)

    def _surprise(self, tries: int) -> Usage:
        """Return what so many tries would use beyond their limits, if those did not hold."""
        is_trusted = not self._is_unlimited and self._within_limit >= _REPLIES_TO_TRUST
        tokens = tries * (_TRUSTED_REPLY if is_trusted else max(UNLIMITED_REPLY, 2 * self._overrun))
        return Usage(0, tokens, self._prices.cost(0, tokens))

    def _learn(self, request: Request, received: int) -> None:
        if received > ceiling(request)[1]:
            self._overrun = max(self._overrun, received)
        else:
            self._within_limit += 1

    def _spend(self, sent: int, received: int) -> Usage:
        used = Usage(0, sent + received, self._prices.cost(sent, received))
        self._account.spent += used
        self._account.sent += sent
        self._account.received += received
        return used
