"""The form for a new item of each kind."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from items import access
from items.dilemmas.study_grid import grid_of
from items.editor.forms import NewItemForm
from items.editor.services import compose
from items.editor.twin_choice import candidates, twin_coded, why_no_twin
from items.kinds import KINDS, USUAL
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_on

SUGGESTED_SOURCES = 500


@staff_page(access.WRITE)
def write(request: StaffRequest, kind: str = USUAL) -> HttpResponse:
    if kind not in KINDS:
        raise Http404
    study, rules = request.study, KINDS[kind]
    initial = {name: request.GET.get(name) for name in ("topic", "source", "twin")}
    grid = grid_of(study) if rules.has_grid else None
    cell = grid.cell_of(request.GET.dict()) if grid else None
    labels = cell._asdict() if cell else {}
    form = NewItemForm(request.POST or None, kind=rules, study=study, initial=initial | labels)
    if form.is_valid():
        about = {name: form.cleaned_data[name] for name in initial if name in form.fields}
        with refusals_on(form):
            item = compose(
                study=study, kind=rules, wording=form.wording(), by=request.user, **about
            )
            flag = " Its passage is not in the source." if item.revision.misquotes else ""
            messages.success(request, f"Saved {item} as a draft.{flag}")
            if "another" not in request.POST:
                return redirect(item)
            kept = {name: form.data[name] for name in ("topic", "source") if name in form.data}
            return redirect(f"{request.path}?{urlencode(kept)}")
    twin = twin_coded(study, form["twin"].value() or "") if rules.has_twin else None
    refusal = why_no_twin(twin) if twin else ""
    if rules.has_twin and not form.is_bound and (refusal or not twin):
        words = request.GET.get("q", "")
        choice = {
            "kind": rules,
            "kinds": KINDS.values(),
            "words": words,
            "found": candidates(study, words),
            "refusal": refusal,
        }
        return render(request, "items/editor/choose_twin.html", choice)
    context = {
        "twin": twin,
        "form": form,
        "kind": rules,
        "labels": grid and grid.names,
        "facets": grid and [each for each in grid.facets if not cell or each.name == cell.facet],
        "kinds": KINDS.values(),
        "topics": study.topics.order_by("name").values_list("name", flat=True),
        "sources": study.sources.order_by("-pk").values_list("title", flat=True)[
            :SUGGESTED_SOURCES
        ],
    }
    return render(request, "items/editor/write.html", context)
