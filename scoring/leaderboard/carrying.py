"""Carry the leaderboard's runs over to a new release."""

from django.db import transaction

from governance.releases.models import Release
from scoring.leaderboard import codebooks, places
from scoring.runs import services
from scoring.runs.baselines import measure
from scoring.runs.models import Run
from scoring.runs.permission import require_published
from studies import audit
from studies.models import Study

_ALIKE = ("source", "model", "made_by", "asked_on", "endpoint", "judge", "base_url", "protocol")


def carry(release: Release) -> None:
    """Queue a run on the release for each model that its leaderboard lacks, and only once.

    Each has a budget of no calls, so it sends nothing until a researcher gives it another.
    """
    require_published(release)
    sources = list(Run.objects.filter(pk__in=[run.pk for run in places.uncarried(release)]))
    codebook = codebooks.unchanged(release, sources)
    with transaction.atomic():
        Study.lock(release.study_id)
        due = [run for run in places.uncarried(release) if run in sources]
        carried = [(source, _copy(source, release)) for source in due]
        if codebook:
            codebooks.keep(codebook, release, carried)
        else:
            codebooks.build_afresh(release, due)
    if codebook:
        measure(release)


def _copy(source: Run, release: Release) -> Run:
    run = Run(
        study=release.study,
        release=release,
        carried_from=source,
        call_budget=0,
        file_name=source.file_name,
        **{name: getattr(source, name) for name in _ALIKE},
    )
    services.queue(run, None)
    audit.record("scoring.carried", run, study=run.study, by=None, of=str(source), on=run.scored_on)
    return run
