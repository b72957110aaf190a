"""Staff choose what the leaderboard shows."""

from collections.abc import Collection

from django.db import transaction

from governance.releases.models import Release
from scoring import access
from scoring.leaderboard import places
from scoring.leaderboard.orientations import placed_runs
from scoring.leaderboard.tasks import carry_runs, rank_stability
from scoring.runs.models import Condition, Run
from scoring.runs.permission import require_published
from studies import audit
from studies.errors import Refused
from studies.models import Study, User


def obstacle(run: Run) -> str:
    """Say why the run cannot be published, or nothing.

    An upload is unranked, so it may have gaps.
    """
    if not run.release.is_published:
        return f"{run.release} is withdrawn, and has no leaderboard."
    if run.is_sample:
        return "A run on the public sample never reaches the leaderboard."
    if not run.summary:
        return "A run that is incomplete has no scores to publish."
    if departure := run.summary.get("off_the_board"):
        return departure
    if not run.is_upload and (run.summary["missing"] or not run.summary["has_all_prompts"]):
        return "Only a run that asked every item under all five prompts is ranked."
    return ""


@transaction.atomic
def publish(*, run: Run, by: User | None) -> None:
    """Put a run on its release's leaderboard, in place of any other run of the same model."""
    access.PUBLISH.require(by, run.study)
    if cause := obstacle(run):
        raise Refused(cause)
    Study.lock(run.study_id)
    if (earlier := places.holder(run, run.release)) == run:
        return
    replaced = {"in_place_of": str(earlier)} if earlier else {}
    if earlier:
        Run.objects.filter(pk=earlier.pk).update(is_published=False, exit=Run.Exit.REPLACED)
    Run.objects.filter(pk=run.pk).update(is_published=True, exit="")
    audit.record("leaderboard.published", run, study=run.study, by=by, model=run.model, **replaced)
    _test_again(run)


@transaction.atomic
def take_down(*, run: Run, by: User | None) -> None:
    access.PUBLISH.require(by, run.study)
    published = Run.objects.filter(pk=run.pk, is_published=True)
    if published.update(is_published=False, exit=Run.Exit.TAKEN_DOWN):
        audit.record("leaderboard.taken_down", run, study=run.study, by=by, model=run.model)
        _test_again(run)


def carry_over(*, release: Release, by: User | None) -> None:
    """Start the job that carries earlier releases' published runs over, if there are any."""
    access.PUBLISH.require(by, release.study)
    require_published(release)
    if places.uncarried(release):
        carry_runs.start(study=release.study, by=by, release_id=release.pk)


@transaction.atomic
def publish_carried(run: Run, served_as: Collection[str]) -> None:
    """Publish a carried run that has just been scored, since staff chose to show its model.

    It is left to them if they have taken the model down or published another run of it since, or
    if the server gave its replies under several names, which may be several models.
    """
    Study.lock(run.study_id)
    is_wanted = any(
        earlier.release_id != run.release_id and places.place_of(earlier) == places.place_of(run)
        for earlier in places.latest(run.release)
    )
    run.release.refresh_from_db(fields=["status"])
    if is_wanted and not obstacle(run) and not (run.usage and len(served_as) > 1):
        publish(run=run, by=None)


def _test_again(run: Run) -> None:
    """Naming the runs keeps a job that is under way for others from standing in."""
    if run.orientations:
        runs = [each.number for each in placed_runs(run.release, Condition.PLAIN)]
        rank_stability.start(study=run.study, by=None, release_id=run.release_id, runs=runs)
