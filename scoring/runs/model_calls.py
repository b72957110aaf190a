"""Put a run's items to its endpoint, within a job."""

import time
from collections.abc import Callable, Sequence

from llms.budget import UNPRICED, Budget
from llms.cache import Cache
from scoring.engine import runner
from scoring.engine.kept import Kept
from scoring.engine.protocol import Protocol
from scoring.engine.record import Incomplete, Record, StopReason
from scoring.report.folder import write_incomplete
from scoring.runs.models import Run
from scoring.runs.permission import endpoint_for
from studies import jobs
from studies.models import Job
from weighting.dataset import DatasetItem

CACHE = "replies.sqlite3"
TURN = 60  # seconds for which a run keeps the worker while other jobs wait
HEED_EVERY = 0.25  # seconds between looks at the job's row and the approval


def ask(run: Run, items: Sequence[DatasetItem], job: Job, protocol: Protocol, kept: Kept) -> Record:
    """Ask the run's model every call that is not among the `kept`, and return those calls' record.

    Finished calls wait in the run's own cache for whatever ends this early.
    """
    stored = endpoint_for(run)
    jobs.report(job, f"Asking {run.model}", done=job.done, total=job.total)
    watch = _Watch(run, job)
    record = runner.run(
        items,
        stored.endpoint,
        protocol,
        kept=kept,
        cache=Cache(run.folder / CACHE),
        budget=Budget(dollars=run.dollar_budget, calls=run.call_budget),
        progress=watch,
        before_recheck=watch.keep_turn,
        judge=run.judge.endpoint if run.judge else None,
        prices=stored.prices,
        judge_prices=run.judge.prices if run.judge else UNPRICED,
    )
    run.usage = record.usage
    run.save(update_fields=["usage"])
    try:
        record.require_complete()
    except Incomplete as why:
        jobs.report(job, "", done=record.usage["calls"], total=max(job.total, len(record.calls)))
        write_incomplete(record, run.folder)
        if record.stop_reason is StopReason.BUDGET:
            raise jobs.OutOfBudget(str(why)) from None
        raise
    return record


class _Watch:
    """Hears of each reply and each wait. It shows the progress, and may end the run."""

    def __init__(self, run: Run, job: Job) -> None:
        self.run, self.job, self.due = run, job, 0.0
        self.must_give_way: Callable[[], bool] | None = None

    def keep_turn(self) -> None:
        """Give way no more. A test of the kept replies that was cut off would start over."""
        self.must_give_way = lambda: False

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() < self.due:
            return
        self.due = time.monotonic() + HEED_EVERY
        shown = max(done, self.job.done)
        message = f"Asking {self.run.model}: {shown:,} of {total:,} replies"
        jobs.report(self.job, message, done=shown, total=total)
        endpoint_for(self.run)
        # The turn starts once the cache has been read back, which could otherwise use it all.
        if self.job.done < done < total:
            self.must_give_way = self.must_give_way or jobs.turn(TURN)
            if self.must_give_way():
                raise jobs.GaveWay
