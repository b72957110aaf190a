"""Serve the coverage map, one of its cells, the audit, and the grid's form."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from items import access
from items.dilemmas.forms import GridForms
from items.dilemmas.grid import GYROVAL, Cell
from items.dilemmas.next_cells import by_cell
from items.dilemmas.rows import Dilemma
from items.dilemmas.study_grid import dilemmas_of, grid_of, set_grid
from items.models import Item
from studies.access import StaffRequest, staff_page
from studies.pages import page_of
from tabular.errors import InputError


@staff_page(access.READ)
def coverage(request: StaffRequest) -> HttpResponse:
    """Show each cell of the grid as approved, waiting or vacant."""
    grid, dilemmas = grid_of(request.study), dilemmas_of(request.study)
    cells = by_cell(grid, dilemmas)
    spots = {cell: _spot(cell, held) for cell, held in cells.items()}
    states, roles = [spot["state"] for spot in spots.values()], grid.names["role"]
    axes: dict[str, list[Any]] = {axis: [] for axis in grid.names["axis"]}
    for facet in grid.facets:
        rows = [
            (domain, [spots[Cell(domain, role, facet.name)] for role in roles])
            for domain in grid.domains
        ]
        axes[facet.axis].append((facet, rows))
    context = {
        "axes": list(axes.items()),
        "roles": roles,
        "counts": {state: states.count(state) for state in ("approved", "waiting", "vacant")},
        "outside": len(dilemmas) - sum(map(len, cells.values())),
    }
    return _render(request, "coverage", context)


@staff_page(access.READ)
def cell(request: StaffRequest) -> HttpResponse:
    study, grid = request.study, grid_of(request.study)
    if not (found := grid.cell_of(request.GET.dict())):
        raise Http404
    held = by_cell(grid, [*dilemmas_of(study), *dilemmas_of(study, rejected=True)])[found]
    items = study.items.filter(pk__in=[each.pk for each in held]).order_by("pk")
    context = {
        "cell": found,
        "query": urlencode(found._asdict()),
        "role": grid.role(found.role),
        "facet": grid.facet(found.facet),
        "page": page_of(request, items.select_related("current_revision")),
        "is_empty": all(each.status == Item.Status.REJECTED for each in held),
    }
    return _render(request, "cell", context)


@staff_page(access.READ)
def audit_page(request: StaffRequest) -> HttpResponse:
    from items.dilemmas.audit import audit

    study, dilemmas = request.study, dilemmas_of(request.study)
    context: dict[str, Any] = {"count": len(dilemmas)}
    try:
        if dilemmas:
            context["sections"] = audit(dilemmas, grid_of(study), study.language)
    except InputError as error:
        context["refusal"] = str(error)
    return _render(request, "audit", context)


@staff_page(access.SET_GRID)
def edit(request: StaffRequest) -> HttpResponse:
    study = request.study
    forms = GridForms(request.POST or None, GYROVAL if "default" in request.GET else grid_of(study))
    if forms.is_valid():
        set_grid(study=study, grid=forms.grid, by=request.user)
        messages.success(request, f"Saved the grid. Cells: {len(forms.grid.cells):,}.")
        return redirect("dilemmas", study.slug)
    return _render(request, "grid", {"forms": forms})


def _spot(cell: Cell, held: list[Dilemma]) -> dict[str, Any]:
    is_approved = any(each.status == Item.Status.APPROVED for each in held)
    state = "approved" if is_approved else "waiting" if held else "vacant"
    return {"cell": cell, "query": urlencode(cell._asdict()), "count": len(held), "state": state}


def _render(request: StaffRequest, page: str, context: dict[str, Any]) -> HttpResponse:
    rules = {"may_draft": access.ASK_MODELS, "may_write": access.WRITE, "may_edit": access.SET_GRID}
    may = {name: rule.admits(request.roles) for name, rule in rules.items()}
    return render(request, f"items/dilemmas/{page}.html", context | may | {"here": page})
