"""Put a run's units to the model until all are finished, or the run has to stop."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import NoReturn

from django.conf import settings

from items.drafting import plan as drafting_plan
from items.drafting.budget import Spending
from items.drafting.models import Fault, Run
from items.drafting.orders import Order
from items.drafting.recipes import RECIPES
from items.drafting.steps import Step
from items.drafting.units import Call, Ledger, Untaken
from llms.cache import Cache
from llms.client import Reply, Request, complete
from llms.errors import ModelError, OverBudget
from llms.models import StoredEndpoint
from studies import jobs
from studies.errors import Refused

# Ten items are a long reply, and a call that is given up too soon is paid for twice.
TIMEOUT = 600.0
# Unusable replies in a row that stop a run: before its first usable one, and after it.
MOST_BARREN_AT_FIRST, MOST_BARREN_REPLIES = 8, 20
_WAIT_SECONDS = 0.5
# What to say of each fault, when it is the commonest of a run that fails.
_CAUSES = {
    Fault.INVALID: "Replies were not JSON in the form asked for; try another model.",
    Fault.CUT_SHORT: "Replies were cut short; allow tokens for reasoning, or try another model.",
    Fault.MISSING: "Replies left the items out; try another model.",
    Fault.MALFORMED: "Items were malformed; try another model.",
    Fault.TOO_LONG: "Items were too long; try another model.",
    Fault.REPEAT: "Items repeated wordings in the bank; try other sources or another model.",
}


class Drafter:
    """Carries out one run of drafting.

    `watch` hears of the steps done and in all. Once `is_time_up`, it gives way to other jobs.
    """

    def __init__(
        self,
        run: Run,
        order: Order,
        endpoint: StoredEndpoint,
        *,
        watch: Callable[[int, int], object],
        is_time_up: Callable[[], bool] = lambda: False,
    ) -> None:
        self._run, self._endpoint = run, endpoint
        self._watch, self._is_time_up = watch, is_time_up
        self._ledger = Ledger(run, order, endpoint)
        # Starting the run took up what was given up, and a later turn must not do so again.
        self._order = replace(order, afresh=False)
        plan = drafting_plan.plan(
            run.study, self._order, endpoint.model, settled=run.drafts + run.shortfall
        )
        self._waiting, self._obstacle = deque(plan.steps), plan.obstacle
        self._steps = RECIPES[order.kind].steps
        self._in_flight: dict[str, Call] = {}
        self._done = run.job.done
        self._total = self._done + len(self._waiting)
        self._sent = 0
        self._spending = Spending(run)

    def finish(self, timeout: float = TIMEOUT) -> None:
        self._report()
        while self._waiting:
            had_replies = self._round(timeout)
            if self._waiting and self._is_time_up():
                raise jobs.GaveWay
            if self._waiting and not had_replies:
                time.sleep(_WAIT_SECONDS)  # What is left is in another run's hands.
            self._report()
        if self._obstacle:
            raise Refused(self._obstacle)
        run = Run.objects.get(pk=self._run.pk)
        if not run.has_results and run.barren_replies:
            self._fail(run, "No reply was usable")
        if not run.has_results and run.filtered:
            raise Refused("The provider’s filter refused every prompt; try another model.")

    def _round(self, timeout: float) -> bool:
        """Send what can be sent now, and store every reply. False if there was none."""
        server = replace(self._endpoint.endpoint, timeout=timeout)
        cache = Cache(settings.CIVIQ_HOME / "drafting-replies.sqlite3")
        had_replies = False
        account, prices = self._spending.account, self._endpoint.prices
        replies = complete(
            server, self._requests(), cache, account=account, prices=prices, heed=self._heed
        )
        try:
            with closing(replies):
                for reply in replies:
                    had_replies = True
                    self._store(reply)
        except OverBudget as error:
            raise jobs.OutOfBudget(
                f"The budget has no room for another call. {error} The drafts so far are kept, and"
                " a larger budget goes on from here."
            ) from error
        except ModelError as error:
            raise Refused(str(error)) from error
        finally:
            self._spending.save()
        return had_replies

    def _requests(self) -> Iterator[Request]:
        busy: list[Step] = []
        while self._waiting:
            step = self._waiting.popleft()
            match self._ledger.take(step):
                case Call() as call:
                    self._in_flight[call.request.id] = call
                    self._sent += 1
                    yield call.request
                    # A turn's first call goes alone, so shorter turns would lose the concurrency.
                    if self._sent > 2 * self._endpoint.concurrency and self._is_time_up():
                        break
                case Untaken.FINISHED:
                    self._done += 1
                case Untaken.BUSY:
                    busy.append(step)
        self._waiting.extend(busy)

    def _store(self, reply: Reply) -> None:
        call = self._in_flight.pop(reply.request.id)
        self._spending.save()
        kept, still_wanted = self._ledger.store(call, reply)
        if still_wanted:
            self._waiting.appendleft(call.step)
        else:
            self._done += 1
        self._waiting.extendleft(reversed(kept.next_steps))
        self._total += len(kept.next_steps)
        self._report()
        run = Run.objects.get(pk=self._run.pk)
        most = MOST_BARREN_REPLIES if run.has_results else MOST_BARREN_AT_FIRST
        if run.barren_replies >= most:
            self._fail(run, f"{most} replies in a row gave no usable draft")

    def _fail(self, run: Run, what: str) -> NoReturn:
        """End a run whose model gives nothing usable, and leave its work open to the next try."""
        drafting_plan.take_up_again(run.study, self._order, run.model, filtered_too=False)
        faults = {fault: run.faults.get(fault, 0) for fault in _CAUSES}
        cause = _CAUSES[max(faults, key=faults.__getitem__)]
        raise Refused(f"{what}. {cause} What was not drafted can be tried again.")

    def _heed(self) -> None:
        self._spending.save()
        jobs.stop_if_cancelled(self._run.job)

    def _report(self) -> None:
        message = f"Finished {self._done:,} of {self._total:,} {self._steps}"
        jobs.report(self._run.job, message, done=self._done, total=self._total)
        self._watch(self._done, self._total)
