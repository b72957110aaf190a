"""Serve the dashboard. It only reads: totals as they are, and all else from the snapshot."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from items import access as item_access
from studies.access import StaffRequest, staff_page
from surveys import access
from surveys.dashboard import precision, snapshots, strata, totals
from surveys.dashboard.models import Snapshot
from surveys.pace import surges
from surveys.quality import settings


@staff_page(access.SEE_SURVEY)
def show(request: StaffRequest) -> HttpResponse:
    study = request.study
    context = overview(request) | surge_news(request)
    links, snapshot = context["links"], context["snapshot"]
    waves = list(dict.fromkeys(link.wave for link in links))
    wave = next((each for each in waves if str(each.pk) == request.GET.get("wave")), None)
    chosen = [link for link in links if wave in (None, link.wave)]
    stops = totals.stops(chosen)
    context |= {
        "waves": waves,
        "wave": wave,
        "funnel": sum((links[link] for link in chosen), totals.Totals()),
        "stops": stops,
        "most_stops": max((count for _, count in stops), default=0),
        "withdrawn": study.tombstones.count(),
        "leaves_out_rushed": settings.rules_of(study).rushed_percent is not None,
        "may_read_items": item_access.READ.admits(request.roles),
    }
    if snapshot:
        basis = settings.basis_of(study) | {"excluded": snapshots.excluded_links(study)}
        context |= {
            "is_old": snapshot.basis != basis,
            "are_flags_old": snapshot.flags and snapshot.flags["basis"] != basis,
            "tallest": max(band.items for band in context["precision"].bands),
        }
    return render(request, "surveys/dashboard/show.html", context)


def surge_news(request: StaffRequest) -> dict[str, Any]:
    """Return the study's surges, and those of them that staff should look at now."""
    found = surges.of(request.study)
    return {"surges": found, "news": [surge for surge in found if surge.is_news]}


def overview(request: StaffRequest) -> dict[str, Any]:
    """Return the totals by link, and what the snapshot says of precision and strata."""
    study = request.study
    links = totals.by_link(study)
    snapshot = Snapshot.objects.filter(study=study).first()
    context: dict[str, Any] = {
        "links": links,
        "total": sum(links.values(), totals.Totals()),
        "is_open": any(link.is_open for link in links),
        "snapshot": snapshot,
        "precision": snapshot and precision.of(study, snapshot),
        "sees_strata": access.SEE_STRATA.admits(request.roles),
    }
    if snapshot and context["sees_strata"]:
        tables = strata.tables(study, snapshot)
        context |= {
            "tables": tables,
            "recruit": strata.to_recruit(tables),
            "maybe_short": strata.maybe_short(tables),
        }
    return context
