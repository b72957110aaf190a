"""Put a dataset to a model, within a budget.

With a cache, a run that stopped goes on from where it was, once it has tested that the same model
answers. A run that finished is asked afresh.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from threading import Event
from typing import Any

from llms.account import Account
from llms.budget import UNPRICED, Budget, Prices, Usage
from llms.cache import Cache
from llms.client import Endpoint, Request
from llms.errors import ModelError, OverBudget
from llms.losses import losses_kept
from llms.replies.logprobs import LOGPROB_TOKENS, TOP_LOGPROBS
from scoring.engine.exchanges import Exchange
from scoring.engine.extra_body import hide_secrets_in
from scoring.engine.interview import Interview
from scoring.engine.journal import Journal, journal_in
from scoring.engine.kept import Kept
from scoring.engine.options import settings_of
from scoring.engine.plan import plan, require_calls
from scoring.engine.protocol import EXTRACTION, JUDGE, TEXT, Call, Protocol
from scoring.engine.rechecks import Recheck, probe_count
from scoring.engine.record import Record, StopReason
from scoring.kinds.story.calls import judgements
from weighting.dataset import DatasetItem

# On top of the protocol's limit, for a reply that is a text or a list.
WRITING_TOKENS = 64

# Hears how many requests are done, of how many that are known to be needed. It is called while
# replies are awaited too, so it can end a run by raising.
Progress = Callable[[int, int], None]
# Says how many of a record's choices could differ with the gate still passed, or None if it fails.
Gate = Callable[[Record], int | None]


def run(
    items: Sequence[DatasetItem],
    endpoint: Endpoint,
    protocol: Protocol,
    *,
    cache: Cache | None,
    budget: Budget,
    progress: Progress,
    judge: Endpoint | None = None,
    prices: Prices = UNPRICED,
    judge_prices: Prices = UNPRICED,
    reuse: bool = False,
    gate: Gate | None = None,
    before_recheck: Callable[[], object] = lambda: None,
    kept: Kept | None = None,
) -> Record:
    """Ask the model every call that the protocol plans, and return the record of the run.

    A failed request, or the end of the budget, gives a record that is incomplete.
    `judge` serves the model that the protocol names as its judge. With `reuse`, cached replies are
    taken on trust, even those of a finished run. Calls that are `kept` are not asked, and are left
    out of the record.
    """
    calls = require_calls(plan(items, protocol))
    account, name = Account(budget), f"{endpoint.base_url} {endpoint.model} {items[0].text}"
    with journal_in(cache, reads_finished=reuse) as journal:
        going = _Run(items, protocol, account, journal, progress, reuse=reuse, kept=kept or Kept())
        model = going.interview(endpoint, prices)
        model.take(going.exchanges(calls))
        going.answered = kept.among(calls) if kept else []
        if judge:
            going.interview(judge, judge_prices)
        try:
            with losses_kept(account, cache, name):
                going.finish()
                if not reuse and going.has_kept:
                    before_recheck()
                    going.recheck(gate)
        except OverBudget as error:
            return replace(
                going.record(), incomplete=going.shortfall(error), stop_reason=StopReason.BUDGET
            )
        except ModelError as error:
            why = hide_secrets_in(str(error), protocol.extra_body)
            return replace(going.record(), incomplete=why, stop_reason=StopReason.FAILURE)
        if journal:
            journal.finish()
        return going.record()


class _Run:
    """Holds a run that is under way: an interview with the model, and then any with the judge."""

    def __init__(
        self,
        items: Sequence[DatasetItem],
        protocol: Protocol,
        account: Account,
        journal: Journal | None,
        progress: Progress,
        *,
        reuse: bool,
        kept: Kept,
    ) -> None:
        self._items, self._protocol, self._account = items, protocol, account
        self._journal, self._progress, self._reuse = journal, progress, reuse
        self._kept, self.answered = kept, list[Call]()  # The judge grades kept replies too.
        self._interviews: list[Interview] = []
        self._rechecks: list[Recheck] = []

    @property
    def has_kept(self) -> bool:
        return any(interview.kept for interview in self._interviews)

    def interview(self, endpoint: Endpoint, prices: Prices) -> Interview:
        """Add an interview with one server."""
        once = self._protocol.ask_once
        added = Interview(endpoint, prices, self._account, self._journal, self._heed, ask_once=once)
        self._interviews.append(added)
        self._rechecks.append(Recheck(added))
        return added

    def exchanges(self, calls: Iterable[Call]) -> Iterator[Exchange]:
        by_id = {item.item_id: item for item in self._items}
        for call in calls:
            if call not in self._kept:
                yield Exchange(call, by_id[call.item_id], request_for(call, self._protocol))

    def finish(self) -> None:
        """Ask whatever lacks a reply. The judge's calls follow from the model's replies."""
        model, *judges = self._interviews
        model.finish()
        for judge in judges:
            judge.take(self.exchanges(judgements(self._items, [*self.answered, *model.calls])))
            judge.finish()

    def recheck(self, gate: Gate | None) -> None:
        """Test the kept replies, and ask afresh any that may be another model's.

        It comes last, so that a run that stops many times is tested once.
        """
        for recheck in self._rechecks:
            recheck.spot_check()
            self.finish()
        if gate and self.has_kept and (slack := gate(self.record())) is not None:
            for recheck in self._rechecks:
                recheck.secure(slack)
                self.finish()

    def shortfall(self, error: OverBudget) -> str:
        """Say which limit ended the run, and what it must be to go on."""
        spent, budget = self._account.spent, self._account.budget
        needed = spent.calls + self._owed
        if self._journal and not self._reuse:
            for interview in self._interviews:
                needed += probe_count(sum(bool(e.tries) for e in interview.exchanges.values()))
        if not budget.covers(Usage(calls=spent.calls + 1)):
            return (
                f"Its budget is {budget.calls:,} calls; raise that to {needed:,} or more to go on."
            )
        likely = spent.dollars / max(spent.calls, 1) * needed + error.kept_back
        whole = f", to about ${math.ceil(likely * 100) / 100:,.2f}," if spent.calls else ""
        return f"{error} Raise it{whole} to go on."

    def record(self) -> Record:
        model = self._interviews[0]
        replies = [reply for each in model.exchanges.values() for reply in each.replies]
        settings = {
            **settings_of(self._protocol, self._items),
            "base_url": model.endpoint.base_url,
            "served_as": sorted({reply.model for reply in replies} - {""}),
            "rejected_settings": sorted({name for reply in replies for name in reply.dropped}),
            "civiq": version("civiq"),
            "ended": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        calls = [call for interview in self._interviews for call in interview.calls]
        return Record(model=model.endpoint.model, calls=calls, settings=settings, usage=self._usage)

    @property
    def _usage(self) -> dict[str, Any]:
        account = self._account
        kept = [exchange for interview in self._interviews for exchange in interview.kept]
        return {
            "prompts": sum(len(interview.exchanges) for interview in self._interviews),
            "calls": account.spent.calls,
            "cached": len(kept),
            "rechecked": sum(recheck.probed for recheck in self._rechecks),
            "discarded": sum(recheck.dropped for recheck in self._rechecks),
            "model_changed": any(recheck.found_change for recheck in self._rechecks),
            "prompt_tokens": account.sent,
            "completion_tokens": account.received,
            "estimated": account.estimated,
            "dollars": account.spent.dollars,
            "dollars_at_most": account.at_most.dollars,
        }

    @property
    def _owed(self) -> int:
        return sum(interview.owed for interview in self._interviews)

    def _heed(self) -> None:
        done = self._account.spent.calls
        self._progress(done, done + self._owed)


def run_aside(
    items: Sequence[DatasetItem],
    endpoint: Endpoint,
    protocol: Protocol,
    cache: Cache | None,
    budget: Budget,
    judge: Endpoint | None = None,
    **others: Any,
) -> Record:
    """Do a run in a thread of its own, since a notebook's thread already runs an event loop.

    `others` are further keywords of `run`.
    """
    interrupted = Event()

    def heed(done: int, total: int) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(
                run,
                items,
                endpoint,
                protocol,
                cache=cache,
                budget=budget,
                progress=heed,
                judge=judge,
                **others,
            ).result()
        finally:
            interrupted.set()


def request_for(call: Call, protocol: Protocol) -> Request:
    """Return the request for a planned call, with the token limit that its task needs."""
    request = Request(call.prompt_id, call.prompt)
    if call.task != JUDGE:  # The user's own options are for the model that is being scored.
        request = replace(request, system=protocol.system, extra=protocol.extra_body)
    if call.task == "logprobs":
        return replace(request, max_tokens=LOGPROB_TOKENS, top_logprobs=TOP_LOGPROBS)
    seed = call.number if call.temperature else None
    most = protocol.max_tokens + WRITING_TOKENS * (call.task in (TEXT, EXTRACTION))
    return replace(
        request, temperature=call.temperature, max_tokens=most, seed=seed, allow_empty=True
    )
