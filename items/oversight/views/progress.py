"""Show the lead how the review is going."""

from collections import Counter
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from items import access
from items.models import Item
from items.oversight import charts, forecast, throughput
from studies.access import StaffRequest, staff_page


@staff_page(access.OVERSEE)
def progress(request: StaffRequest) -> HttpResponse:
    study, today = request.study, timezone.now().date()
    standing = forecast.standing_of(study)
    rates, faults = throughput.rates(study), throughput.faults(study)
    daily = throughput.daily(study, today)
    totals = [editors.total() for editors in daily.values()]
    recent = sum(list(daily.values())[-throughput.RECENT_DAYS :], Counter[str]())
    stages = {status.label: standing.stages[status] for status in Item.Status}
    stages["Held by a quota"] = standing.held
    context = {
        "standing": standing,
        "has_items": any(stages.values()),
        "forecast": forecast.forecast_of(study, standing, today),
        "stages": zip(stages.items(), charts.scaled(list(stages.values())), strict=True),
        "days": list(zip(daily, totals, charts.scaled(totals), strict=True)),
        "busiest": max(totals),
        "paces": [(name, recent[name], tally) for name, tally in rates.by_editor.items()],
        "outcomes": ("As is", "Edited", "Sent back", "Rejected"),
        "by_editor": [_row(name, tally) for name, tally in rates.by_editor.items()],
        "by_round": [_row(name, tally) for name, tally in rates.by_round.items()],
        "by_origin": [
            _row(model or "Written or imported", tally, version)
            for (model, version), tally in rates.by_origin.items()
        ],
        "faults": list(zip(faults, charts.scaled([each.count for each in faults]), strict=True)),
    }
    return render(request, "items/oversight/progress.html", context)


def _row(name: str, tally: throughput.Tally, prompt: str = "") -> dict[str, Any]:
    bars = charts.stacked(tally.outcomes)
    return {"name": name, "prompt": prompt, "decisions": tally.decisions, "bars": bars}
