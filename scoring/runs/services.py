"""What a researcher does: start a run, resume it, score it again, and set the thresholds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Max

from governance.releases.models import Release
from llms.models import StoredEndpoint
from scoring import access
from scoring.runs.models import Run, Thresholds
from scoring.runs.permission import endpoint_for
from scoring.runs.tasks import score_model
from studies import audit, jobs
from studies.errors import Refused
from studies.models import Job, Study, User


@dataclass(frozen=True, kw_only=True)
class Order:
    release: Release
    endpoint: StoredEndpoint
    is_sample: bool = False
    distribution: str = ""
    max_tokens: int
    temperatures: Sequence[float] = ()  # or else the protocol's own
    texts: int = 0
    judge: StoredEndpoint | None = None
    call_budget: int | None = None
    dollar_budget: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # further fields of the protocol

    @property
    def judged_by(self) -> StoredEndpoint | None:
        """The public sample holds no story, so it needs no judge."""
        return None if self.is_sample else self.judge

    @property
    def protocol(self) -> dict[str, Any]:
        """Return the protocol's fields, as the run keeps them."""
        return {
            "distribution": self.distribution,
            "max_tokens": self.max_tokens,
            "texts": 0 if self.is_sample else self.texts,  # Nobody's texts are kept for the sample.
            "judge": self.judged_by.model if self.judged_by else "",
            **({"temperatures": self.temperatures} if self.temperatures else {}),
            **self.options,
        }


@transaction.atomic
def start(*, order: Order, nonce: UUID, by: User | None) -> Run:
    study, endpoint = order.release.study, order.endpoint
    access.SCORE.require(by, study)
    if replayed := earlier(study, nonce, by):
        return replayed
    run = Run(
        study=study,
        release=order.release,
        is_sample=order.is_sample,
        source=Run.Source.ENDPOINT,
        model=endpoint.model,
        made_by=by,
        nonce=nonce,
        endpoint=endpoint,
        base_url=endpoint.base_url,
        judge=order.judged_by,
        protocol=order.protocol,
        call_budget=order.call_budget,
        dollar_budget=order.dollar_budget,
    )
    endpoint_for(run)
    queue(run, by)
    audit.record(
        "scoring.started", run, study=study, by=by, on=run.scored_on, endpoint=endpoint.name
    )
    return run


@transaction.atomic
def resume(
    *, run: Run, call_budget: int | None, dollar_budget: float | None, by: User | None
) -> None:
    """Resume a run that stopped, under a new budget.

    The budget is for the whole run, with what it has used so far.
    """
    access.SCORE.require(by, run.study)
    if not Job.objects.select_for_update().get(pk=run.job_id).can_resume:
        return
    if (call_budget, dollar_budget) != (run.call_budget, run.dollar_budget):
        run.call_budget, run.dollar_budget = call_budget, dollar_budget
        run.save(update_fields=["call_budget", "dollar_budget"])
        limits = {"calls": call_budget, "dollars": dollar_budget}
        audit.record("scoring.budget_changed", run, study=run.study, by=by, **limits)
    if run.endpoint_id and not run.summary:
        endpoint_for(run)
    jobs.resume(job=run.job, by=by)


@transaction.atomic
def rescore(*, run: Run, by: User | None) -> None:
    """Read the kept replies again, under today's rules and thresholds."""
    access.SCORE.require(by, run.study)
    if not run.summary:
        raise Refused("This run is incomplete, so there is nothing to score again.")
    if not run.job.is_active:
        queue(run, by)
        audit.record("scoring.rescored", run, study=run.study, by=by)


@transaction.atomic
def set_thresholds(*, study: Study, by_kind: dict[str, float], by: User | None) -> None:
    """Store the thresholds, and score the published runs again so that their reports agree."""
    access.SET_THRESHOLDS.require(by, study)
    if by_kind != Thresholds.of(study):
        Thresholds.objects.update_or_create(study=study, defaults={"by_kind": by_kind})
        audit.record("scoring.thresholds_set", "Thresholds", study=study, by=by, **by_kind)
        for run in study.scoring_runs.filter(is_published=True):
            queue(run, by)


def rescore_written(release: Release) -> None:
    """Score a release's runs with written answers again, after a change to its codebook.

    A run that is being scored may have read the old one.
    """
    for run in release.scoring_runs.filter(summary__has_texts=True):
        queue(run, None, after=run.job_id)


def earlier(study: Study, nonce: UUID, by: User | None) -> Run | None:
    """Return the run that this very form made before.

    It locks the study until the transaction ends.
    """
    Study.lock(study.pk)
    return study.scoring_runs.filter(made_by=by, nonce=nonce).first()


@transaction.atomic
def queue(run: Run, asker: User | None, **apart: int) -> None:
    """Give a run a job, and save it if it is new. The caller has checked that `asker` may.

    `apart` tells the job from one that is under way, which would otherwise stand for it.
    """
    Study.lock(run.study_id)
    if not run.pk:
        run.number = (run.study.scoring_runs.aggregate(last=Max("number"))["last"] or 0) + 1
    run.job = job = score_model.start(study=run.study, by=None, number=run.number, **apart)
    # With a result's address from the start, the job's own page leads to the run's.
    job.started_by, job.result_url = asker, run.get_absolute_url()
    job.save(update_fields=["started_by", "result_url"])
    run.save(update_fields=["job"] if run.pk else None)
