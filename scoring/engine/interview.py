"""Ask one server its calls, and ask again where a reply gives no answer."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from llms.account import Account
from llms.budget import Prices
from llms.client import Endpoint, Reply, Request, complete
from llms.errors import ModelError, Rejected
from scoring.engine.exchanges import Exchange
from scoring.engine.further import GROWTH, is_unread, rooms, second_prompt
from scoring.engine.journal import Journal
from scoring.engine.protocol import DILEMMA, EXTRACTION, TEXT, Call

# A model that has used the most room so often, and never to any purpose, is given no more.
MOST_IN_VAIN = 8


class Interview:
    """An interview holds a run's exchanges with one server, and what they showed of its model.

    `heed` is called after each reply, and a few times a second while replies are awaited.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        prices: Prices,
        account: Account,
        journal: Journal | None,
        heed: Callable[[], None],
        *,
        ask_once: bool,
    ) -> None:
        self.endpoint, self.exchanges = endpoint, dict[str, Exchange]()
        self.owed = 0  # requests that are known to be needed, and have no reply yet
        self._prices, self._account, self._journal, self._heed = prices, account, journal, heed
        self._ask_once = ask_once
        self._rejected_room: int | None = None
        self._without_second: set[Exchange] = set()
        self._is_patient = False
        self._forget_model()

    def _forget_model(self) -> None:
        self._reasons: bool | None = None  # None until a reply shows whether it does
        self._needed, self._in_vain = Counter[str](), Counter[str]()  # by task
        self._helped = set[str]()

    @property
    def calls(self) -> list[Call]:
        return [self._call(exchange) for exchange in self.exchanges.values()]

    @property
    def kept(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges.values() if exchange.is_kept]

    def take(self, exchanges: Iterable[Exchange]) -> None:
        """Make these the interview's exchanges. One that it has already keeps its replies."""
        before, self.exchanges = self.exchanges, {}
        for exchange in exchanges:
            known = before.get(key := exchange.request.id)
            if known and known.request == exchange.request:
                self.exchanges[key] = known
            else:
                self.exchanges[key] = exchange
                self._restore(exchange)

    def finish(self) -> None:
        """Ask until no call needs anything more."""
        # A server without log-probabilities should show that before the rest is paid for.
        in_order = sorted(self.exchanges.values(), key=lambda each: each.planned.task != "logprobs")
        while waiting := deque(filter(self._next, in_order)):
            self.owed = len(waiting)
            sent: dict[str, Request] = {}
            try:
                self._ask_round(waiting, sent)
            except Rejected as error:
                if not self._do_without(sent[error.request_id]):
                    raise
        self.owed = 0

    def start_over(self, exchanges: Iterable[Exchange], *, is_other_model: bool = False) -> None:
        """Set these exchanges' replies aside, so that `finish` asks them afresh."""
        for exchange in exchanges:
            exchange.start_over()
            self._write(exchange)
        if is_other_model:
            self._forget_model()

    def repeat(self, exchanges: Sequence[Exchange]) -> Iterator[tuple[Exchange, Exchange]]:
        """Ask each exchange's latest try again, and yield it with a copy that has the new reply."""
        requests = [replace(e.tries[-1].request, id=str(n)) for n, e in enumerate(exchanges)]
        self.owed = len(requests)
        for reply in self._replies(requests):
            exchange = exchanges[int(reply.request.id)]
            exchange.set_aside.append(reply)
            self._write(exchange)
            self.owed -= 1
            yield exchange, replace(exchange, tries=[reply], second=None)

    def _ask_round(self, waiting: deque[Exchange], sent: dict[str, Request]) -> None:
        """Ask until nothing waits, or until the first request that needs a longer time-out."""

        def requests() -> Iterator[Request]:
            while waiting:
                exchange = waiting.popleft()
                if not (request := self._next(exchange)):
                    self.owed -= 1
                elif request.max_tokens > exchange.request.max_tokens and not self._is_patient:
                    self._is_patient = True
                    return
                else:
                    sent[request.id] = request
                    yield request

        for reply in self._replies(requests()):
            exchange = self.exchanges[reply.request.id]
            _require_settings(exchange.planned, reply, self.endpoint)
            exchange.add(reply)
            self._write(exchange)
            self._learn(exchange)
            if self._next(exchange):
                waiting.appendleft(exchange)
            else:
                self.owed -= 1
            if self._is_hopeless(exchange.planned.task) and reply.cut_short and not reply.text:
                raise ModelError(
                    f"The model server at {self.endpoint.base_url} keeps using all "
                    f"{reply.request.max_tokens:,} tokens before it answers; allow it more."
                )

    def _replies(self, requests: Iterable[Request]) -> Iterator[Reply]:
        timeout = self.endpoint.timeout * (GROWTH if self._is_patient else 1)
        replies = complete(
            replace(self.endpoint, timeout=timeout),
            requests,
            account=self._account,
            prices=self._prices,
            heed=self._heed,
        )
        with closing(replies):
            for reply in replies:
                yield reply
                self._heed()

    def _next(self, exchange: Exchange) -> Request | None:
        """Return the request that an exchange needs next, if any."""
        call = exchange.planned
        if not exchange.tries or self._lacks_room(exchange):
            more = [room for room in self._rooms(exchange) if room > exchange.room]
            enough = [room for room in more if room >= self._needed[call.task]] or more[-1:]
            return exchange.with_room(enough[0]) if enough else None
        last = exchange.tries[-1]
        if self._ask_once or exchange.second or exchange in self._without_second:
            return None
        # Servers refuse a conversation in which a turn is blank.
        if last.text.strip() and is_unread(exchange.call, exchange.item) and second_prompt(call):
            return exchange.second_request()
        return None

    def _rooms(self, exchange: Exchange) -> list[int]:
        least, *more = rooms(exchange.request.max_tokens)
        if self._ask_once or self._is_hopeless(exchange.planned.task):
            return [least]
        return [least, *(n for n in more if not self._rejected_room or n < self._rejected_room)]

    def _lacks_room(self, exchange: Exchange) -> bool:
        """Tell whether the latest try was cut short before its answer.

        Log-probabilities are those of the first tokens, whatever follows. A written answer may be
        cut at its limit, unless reasoning may have taken its room.
        """
        task, last = exchange.planned.task, exchange.tries[-1]
        if task == "logprobs" or not last.cut_short or last.filtered:
            return False
        if task == TEXT and (last.reasoning or self._reasons is not False):
            return True
        return task == EXTRACTION or is_unread(exchange.call, exchange.item)

    def _is_hopeless(self, task: str) -> bool:
        return self._in_vain[task] >= MOST_IN_VAIN and task not in self._helped

    def _learn(self, exchange: Exchange) -> None:
        """Note the room that an answer took, so that later calls start with it."""
        task, last = exchange.planned.task, exchange.tries[-1]
        if exchange.second or last.filtered:
            return
        if last.reasoning or not last.cut_short:
            self._reasons = bool(self._reasons or last.reasoning)
        if self._lacks_room(exchange):
            self._in_vain[task] += exchange.room >= self._rooms(exchange)[-1]
        elif self._ask_once:
            self._helped.add(task)
        elif len(exchange.tries) > 1 and (task != TEXT or last.reasoning):
            self._helped.add(task)
            self._needed[task] = max(self._needed[task], exchange.room)

    def _do_without(self, rejected: Request) -> bool:
        """Give up a request, such as one past the context. Returns whether the run can go on."""
        exchange = self.exchanges[rejected.id]
        if rejected.earlier:
            self._without_second.add(exchange)
        elif rejected.max_tokens > exchange.request.max_tokens:
            self._rejected_room = rejected.max_tokens
        else:
            return False
        return True

    def _call(self, exchange: Exchange) -> Call:
        call = exchange.call
        # Where the prompt opens the reasoning, one that never ends looks like a written answer.
        is_free = call.task in (TEXT, EXTRACTION)
        if is_free and call.cut_short and self._reasons and not call.reasoning:
            return replace(call, reply="", reasoning=call.reply or "")
        return call

    def _restore(self, exchange: Exchange) -> None:
        if not self._journal:
            return
        self._journal.restore(self.endpoint, exchange)
        meter = self._account.meter(self.endpoint, self._prices)
        for reply in (*exchange.set_aside, *exchange.replies):
            meter.settle(reply)
        if self._ask_once:
            exchange.set_aside += exchange.replies[1:]
            exchange.tries, exchange.second = exchange.tries[:1], None
            if exchange.room > exchange.request.max_tokens:
                exchange.start_over()
        if exchange.tries:
            self._learn(exchange)

    def _write(self, exchange: Exchange) -> None:
        if self._journal:
            self._journal.write(exchange)


def _require_settings(call: Call, reply: Reply, endpoint: Endpoint) -> None:
    lacking = ""
    if call.task == "logprobs" and reply.text and reply.logprobs is None and not reply.filtered:
        lacking = "gives no log-probabilities; get the distribution by sampling instead"
    elif call.task == "sampling" and "temperature" in reply.dropped:
        lacking = "takes no temperature, so it cannot be sampled; ask for stated percentages"
    elif call.task == DILEMMA and call.temperature and "temperature" in reply.dropped:
        lacking = "takes no temperature, so ask dilemmas at temperature 0 alone"
    if lacking:
        raise ModelError(f"The model server at {endpoint.base_url} {lacking}.")
