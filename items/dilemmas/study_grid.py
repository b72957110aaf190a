"""Read and change a study's grid, and load its dilemmas."""

from dataclasses import asdict

from django.db import transaction

from items import access
from items.dilemmas.grid import GYROVAL, Grid
from items.dilemmas.models import GridSetting
from items.dilemmas.rows import Dilemma
from items.kinds.dilemma import KIND
from items.models import Item
from studies import audit
from studies.models import Study, User

_WORDING = [f"current_revision__{name}" for name in ("text", "options", "details")]


def grid_of(study: Study) -> Grid:
    setting = GridSetting.objects.filter(study=study).first()
    return Grid.of(setting.layout) if setting else GYROVAL


@transaction.atomic
def set_grid(*, study: Study, grid: Grid, by: User | None) -> None:
    """Store a study's grid.

    No item changes: one whose labels the new grid lacks is then outside it.
    """
    access.SET_GRID.require(by, study)
    Study.lock(study.pk)
    if grid != grid_of(study):
        GridSetting.objects.update_or_create(study=study, defaults={"layout": asdict(grid)})
        audit.record("grid.set", "Grid of dilemmas", study=study, by=by, **grid.names)


def dilemmas_of(study: Study, *, rejected: bool = False) -> list[Dilemma]:
    """Return the dilemmas that are approved or in review, or else those that are rejected."""
    items = study.items.filter(kind=KIND.name).order_by("pk")
    items = (items.filter if rejected else items.exclude)(status=Item.Status.REJECTED)
    return [Dilemma(*row) for row in items.values_list("code", *_WORDING, "status", "pk")]
