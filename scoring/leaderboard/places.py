"""Which run holds each model's place on a release's leaderboard."""

from collections.abc import Hashable

from governance.releases.models import Release
from scoring.runs.models import Run


def place_of(run: Run) -> Hashable:
    """Return what two runs share if they are the same model to a reader.

    Each uploader has places of their own, so that no upload displaces another's run by its name.
    """
    return run.model.casefold(), run.is_upload and run.made_by_id


def holder(run: Run, release: Release) -> Run | None:
    """Return the published run that holds the place of this run's model on a release."""
    published = release.scoring_runs.filter(is_published=True).defer("summary", "orientations")
    return next((each for each in published if place_of(each) == place_of(run)), None)


def latest(release: Release) -> list[Run]:
    """Return each model's newest published run, up to and including this release.

    A model is left out if staff have taken it down from a later release than that run's.
    """
    runs = Run.objects.filter(study=release.study_id, release__version__lte=release.version)
    decided = runs.filter(is_published=True) | runs.filter(exit=Run.Exit.TAKEN_DOWN)
    found: dict[Hashable, Run] = {}
    for run in (
        decided.select_related("release")
        .defer("summary", "orientations", "release__card", "release__changes", "release__sample")
        .order_by("-release__version", "-is_published")
    ):
        found.setdefault(place_of(run), run)
    return sorted((run for run in found.values() if run.is_published), key=lambda run: run.number)


def awaited(release: Release) -> list[Run]:
    """Return the runs on earlier, still public leaderboards whose models this one lacks."""
    return [run for run in _public(release) if run.release_id != release.pk]


def uncarried(release: Release) -> list[Run]:
    """Return the earlier runs that are still to be carried over to the release.

    Those of a withdrawn release count too, since a model's replies hold nobody's answers.
    """
    copies = release.scoring_runs.exclude(carried_from=None)
    done = set(copies.values_list("carried_from", flat=True))
    return [run for run in latest(release) if run.release_id != release.pk and run.pk not in done]


def board_release(release: Release) -> Release:
    """Return the release itself, or an earlier one's for as long as it has no model to show."""
    newest = max(_public(release), key=lambda run: run.release.version, default=None)
    if newest is None or newest.release_id == release.pk:
        return release
    return Release.objects.get(pk=newest.release_id)


def _public(release: Release) -> list[Run]:
    return [run for run in latest(release) if run.release.is_published]
