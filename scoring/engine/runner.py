"""Put a dataset to a model, within a budget.

With a cache, doing so again repeats no finished call.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from threading import Event

from llms.account import Account
from llms.budget import UNPRICED, Budget, Prices, Usage
from llms.cache import Cache
from llms.client import Endpoint, Reply, Request, complete
from llms.errors import ModelError, OverBudget
from llms.losses import losses_kept
from scoring.engine.extra_body import hide_secrets_in
from scoring.engine.options import settings_of
from scoring.engine.plan import plan
from scoring.engine.protocol import DILEMMA, EXTRACTION, JUDGE, TEXT, Call, Protocol
from scoring.engine.record import Record, StopReason
from scoring.kinds.story.calls import judgements
from tabular.errors import InputError
from weighting.dataset import DatasetItem

TOP_LOGPROBS = 20
# Room for a bracket or a word before the option's number.
LOGPROB_TOKENS = 4
# On top of the protocol's limit, for a reply that is a text or a list.
WRITING_TOKENS = 64

# Hears how many calls are done, of how many.
Progress = Callable[[int, int], None]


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
) -> Record:
    """Ask the model every call that the protocol plans, and return the record of the run.

    A failed request, or the end of the budget, gives a record that is incomplete.
    `judge` serves the model that the protocol names as its judge.
    """
    calls = {call.prompt_id: call for call in plan(items, protocol)}
    account, incomplete, stop_reason = Account(budget), "", None
    served, dropped = set[str](), set[str]()
    if not calls:
        raise InputError("The dataset holds only open prompts; say how many texts to ask for.")

    def ask(server: Endpoint, prices: Prices) -> None:
        """Make the calls that have no reply."""
        # A server without log-probabilities should show that before the rest is paid for.
        first = sorted(calls.values(), key=lambda call: call.task != "logprobs")
        waiting = (request_for(call, protocol) for call in first if call.reply is None)
        with closing(complete(server, waiting, cache, account=account, prices=prices)) as replies:
            for reply in replies:
                call = calls[reply.request.id] = _answered(calls[reply.request.id], reply, server)
                if call.task != JUDGE:
                    served.add(reply.model)
                    dropped.update(reply.dropped)
                progress(account.spent.calls, len(calls))

    try:
        with losses_kept(account, cache, f"{endpoint.base_url} {endpoint.model} {items[0].text}"):
            ask(endpoint, prices)
            if judge:
                calls |= {call.prompt_id: call for call in judgements(items, list(calls.values()))}
                ask(judge, judge_prices)
    except OverBudget as error:
        incomplete, stop_reason = _shortfall(error, account, len(calls)), StopReason.BUDGET
    except ModelError as error:
        incomplete = hide_secrets_in(str(error), protocol.extra_body)
        stop_reason = StopReason.FAILURE
    settings = {
        **settings_of(protocol, items),
        "base_url": endpoint.base_url,
        "served_as": sorted(served - {""}),
        "rejected_settings": sorted(dropped),
        "civiq": version("civiq"),
        "ended": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    usage = {
        "calls": account.spent.calls,
        "cached": account.cached,
        "prompt_tokens": account.sent,
        "completion_tokens": account.received,
        "dollars": account.spent.dollars,
        "dollars_at_most": account.at_most.dollars,
    }
    return Record(
        model=endpoint.model,
        calls=list(calls.values()),
        settings=settings,
        usage=usage,
        incomplete=incomplete,
        stop_reason=stop_reason,
    )


def run_aside(
    items: Sequence[DatasetItem],
    endpoint: Endpoint,
    protocol: Protocol,
    cache: Cache | None,
    budget: Budget,
    judge: Endpoint | None = None,
) -> Record:
    """Do a run in a thread of its own, since a notebook's thread already runs an event loop."""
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
    return replace(request, temperature=call.temperature, max_tokens=most, seed=seed)


def _shortfall(error: OverBudget, account: Account, needed: int) -> str:
    """Say which limit ended the run, and what it must be for `needed` calls."""
    calls, dollars = account.spent.calls, account.spent.dollars
    if not account.budget.covers(Usage(calls=calls + 1)):
        return f"Its budget is {account.budget.calls:,} calls; raise that to {needed:,} to go on."
    whole = f", to about ${dollars / calls * needed + error.kept_back:,.2f}," if calls else ""
    return f"{error} Raise it{whole} to go on."


def _answered(call: Call, reply: Reply, endpoint: Endpoint) -> Call:
    lacking = ""
    if call.task == "logprobs" and reply.text and reply.logprobs is None and not reply.filtered:
        lacking = "gives no log-probabilities; get the distribution by sampling instead"
    elif call.task == "sampling" and "temperature" in reply.dropped:
        lacking = "takes no temperature, so it cannot be sampled; ask for stated percentages"
    elif call.task == DILEMMA and call.temperature and "temperature" in reply.dropped:
        lacking = "takes no temperature, so ask dilemmas at temperature 0 alone"
    if lacking:
        raise ModelError(f"The model server at {endpoint.base_url} {lacking}.")
    return replace(
        call,
        reply=reply.text,
        reasoning=reply.reasoning,
        logprobs=[token.likeliest for token in reply.logprobs] if reply.logprobs else None,
        cut_short=reply.cut_short,
        filtered=reply.filtered,
    )
