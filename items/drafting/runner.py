"""Put a run's units to the model until all are finished, or the run has to stop."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from django.conf import settings

from items.drafting import plan as drafting_plan
from items.drafting.models import Run
from items.drafting.orders import Order
from items.drafting.recipes import RECIPES
from items.drafting.steps import Step
from items.drafting.units import Call, Ledger, Untaken
from llms.budget import Budget
from llms.cache import Cache
from llms.client import Reply, Request, complete
from llms.errors import ModelError
from llms.models import StoredEndpoint
from studies import jobs
from studies.errors import Refused

# Ten items are a long reply, and a call that is given up too soon is paid for twice.
TIMEOUT = 600.0
MOST_BARREN_REPLIES = 20
_WAIT_SECONDS = 0.5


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
        plan = drafting_plan.plan(
            run.study, order, endpoint.model, settled=run.drafts + run.shortfall
        )
        self._waiting, self._obstacle = deque(plan.steps), plan.obstacle
        self._steps = RECIPES[order.kind].steps
        self._in_flight: dict[str, Call] = {}
        self._done = run.job.done
        self._total = self._done + len(self._waiting)
        self._sent = self._barren = 0
        self._is_out_of_room = False

    def finish(self, timeout: float = TIMEOUT) -> None:
        self._report()
        while self._waiting:
            had_replies = self._round(timeout)
            if self._waiting and self._is_time_up():
                raise jobs.GaveWay
            # With replies in, what was set aside for them is free again, so there may be room.
            if self._is_out_of_room and not had_replies:
                raise jobs.OutOfBudget(
                    "The budget has no room for the most that another call could cost; the drafts"
                    " so far are kept, and a larger budget goes on from here."
                )
            if self._waiting and not had_replies:
                time.sleep(_WAIT_SECONDS)  # What is left is in another run's hands.
            self._report()
        if self._obstacle:
            raise Refused(self._obstacle)

    def _round(self, timeout: float) -> bool:
        """Send what can be sent now, and store every reply. False if there was none."""
        server = replace(self._endpoint.endpoint, timeout=timeout)
        cache = Cache(settings.CIVIQ_HOME / "drafting-replies.sqlite3")
        had_replies = False
        try:
            with closing(complete(server, self._requests(), cache=cache)) as replies:
                for reply in replies:
                    had_replies = True
                    self._store(reply)
        except ModelError as error:
            raise Refused(str(error)) from error
        return had_replies

    def _requests(self) -> Iterator[Request]:
        busy: list[Step] = []
        self._is_out_of_room = False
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
                case Untaken.NO_ROOM:
                    self._waiting.appendleft(step)
                    self._is_out_of_room = True
                    break
        self._waiting.extend(busy)

    def _store(self, reply: Reply) -> None:
        call = self._in_flight.pop(reply.request.id)
        kept, still_wanted = self._ledger.store(call, reply)
        if still_wanted:
            self._waiting.appendleft(call.step)
        else:
            self._done += 1
        self._waiting.extendleft(reversed(kept.next_steps))
        self._total += len(kept.next_steps)
        self._report()
        self._barren = 0 if kept.count else self._barren + 1
        if self._barren >= MOST_BARREN_REPLIES:
            raise Refused(
                f"{MOST_BARREN_REPLIES} replies in a row gave no usable draft; try another model,"
                " or allow it tokens for reasoning."
            )
        if self._run.budget != Budget() and "max_tokens" in reply.dropped:
            raise Refused("The server takes no limit on a reply, so no budget can be kept on it.")

    def _report(self) -> None:
        message = f"Finished {self._done:,} of {self._total:,} {self._steps}"
        jobs.report(self._run.job, message, done=self._done, total=self._total)
        self._watch(self._done, self._total)
