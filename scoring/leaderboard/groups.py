"""How a release's published models do in each of its groups.

Runs are scored on the release's own dataset, so nothing here goes beyond what it allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from governance.releases.models import Release
from scoring.kinds.registry import SUBGROUP_SCORE
from scoring.report import by_group
from scoring.runs.models import Run, Score
from scoring.runs.study_groups import groups_of


@dataclass(frozen=True)
class Model:
    """Hold a published run's rows. They are None if it was scored before any were stored."""

    score: Score
    rows: list[by_group.Row] | None

    @property
    def run(self) -> Run:
        return self.score.run


def models(release: Release, condition: str, runs: Sequence[Run] | None = None) -> list[Model]:
    """Return the ranked models, the best for everyone first, and then the uploads.

    With `runs`, only those are returned.
    """
    published = Score.objects.filter(run__release=release, run__is_published=True)
    if runs is not None:
        published = published.filter(run__in=runs)
    scores = published.filter(name=SUBGROUP_SCORE, condition=condition).select_related("run")
    scores = scores.defer("draws", "run__orientations").order_by("-value", "run__number")
    order = groups_of(release.study)
    found = (
        Model(score, rows and by_group.in_order(rows, order))
        for score in scores
        for rows in [score.run.groups.get(condition)]
    )
    return sorted(found, key=lambda model: model.run.is_upload)
