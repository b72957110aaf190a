"""Where a release's ranked models stand on its value axes."""

from typing import Any

from governance.releases.models import Release
from scoring.runs.models import Run, Yardstick


def placed_runs(release: Release, condition: str) -> list[Run]:
    runs = release.scoring_runs.filter(is_published=True).exclude(source=Run.Source.UPLOAD)
    return [run for run in runs.order_by("number") if condition in run.orientations]


def of(release: Release, condition: str) -> dict[str, Any] | None:
    """Return the ranked models' places on the axes, or None for a release with no dilemmas.

    `tests` is None until they cover the present runs.
    """
    yardstick = Yardstick.objects.filter(release=release).exclude(community=None).first()
    if not yardstick:
        return None
    runs, tested = placed_runs(release, condition), yardstick.stability.get(condition, {})
    return {
        "community": yardstick.community,
        "models": [
            run.orientations[condition] | {"name": run.model, "run": run.number} for run in runs
        ],
        "tests": tested["tests"] if tested.get("runs") == [run.number for run in runs] else None,
    }


def by_axis(found: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the figures behind the map: rows of name, share, role sensitivity and dilemmas.

    The community's row has no name.
    """
    rows: dict[str, list[tuple[Any, ...]]] = {
        axis: [(None, place, None, place["dilemmas"])] for axis, place in found["community"].items()
    }
    for model in found["models"]:
        for axis in model["axes"]:
            row = model["name"], axis["share"], axis["role_sensitivity"], axis["dilemmas"]
            rows.setdefault(axis["name"], []).append(row)
    return [
        {
            "name": axis,
            "rows": own,
            "subgroups": found["community"].get(axis, {}).get("subgroups", {}).items(),
        }
        for axis, own in sorted(rows.items())
    ]
