"""How a release's published models do in each of its groups.

Runs are scored on the release's own dataset, so nothing here goes beyond what it allows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from governance.releases.models import Release
from scoring.kinds.registry import SUBGROUP_SCORE
from scoring.report import by_group
from scoring.runs.models import Run, Score


@dataclass(frozen=True)
class Model:
    """Hold a published run's rows. They are None if it was scored before any were stored."""

    score: Score
    rows: list[by_group.Row] | None

    @property
    def run(self) -> Run:
        return self.score.run


def models(release: Release, condition: str) -> list[Model]:
    """Return the ranked models, the best for everyone first, and then the uploads."""
    published = Score.objects.filter(run__release=release, run__is_published=True)
    scores = published.filter(name=SUBGROUP_SCORE, condition=condition).select_related("run")
    scores = scores.defer("draws", "run__orientations").order_by("-value", "run__number")
    found = (Model(score, score.run.groups.get(condition)) for score in scores)
    return sorted(found, key=lambda model: model.run.is_upload)


def names(found: list[Model]) -> list[str]:
    return list(dict.fromkeys(row["name"] for model in found for row in model.rows or ()))


def by_model(found: list[Model], url_of: Callable[[str], str]) -> Iterator[dict[str, Any]]:
    """Yield each model with its groups, all on one scale. `url_of` gives a group's own page."""
    reach = by_group.reach_of([row for model in found for row in model.rows or ()])
    for model in found:
        if rows := [{**row, "url": url_of(row["name"])} for row in model.rows or ()]:
            yield {"model": model, "gaps": by_group.section(rows, reach)}


def of_group(found: list[Model], name: str, url_of: Callable[[Run], str]) -> dict[str, Any]:
    """Return one group's models, the best for it first. `url_of` gives a run's report."""
    rows = [
        {
            **row,
            "heading": "Uploaded, and not ranked" if model.run.is_upload else "",
            "label": model.run.model,
            "url": url_of(model.run),
        }
        for model in found
        for row in model.rows or ()
        if row["name"] == name
    ]
    rows.sort(key=lambda row: (row["heading"], -row["value"]))
    return by_group.section(rows) | {"heading": "Model"}
