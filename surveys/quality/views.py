"""Serve the Quality page: the rules, and how many people they flag."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from items import access as item_access
from studies.access import StaffRequest, staff_page
from studies.models import Study
from studies.pages import refusals_as_messages
from surveys import access
from surveys.quality import settings
from surveys.quality.forms import PresetForm, RulesForm
from surveys.quality.models import FlagSummary
from surveys.quality.rules import BY_KORNAT, BY_RATE, PRESETS, REASONS
from surveys.setup import stale_forms

SAVED = "Saved the rules. The next export follows them."
MOST_CHECKS_SHOWN = 20
ROWS = {
    "people": "People who answered",
    "flagged": "Flagged",
    **{name: f"For {reason}" for name, reason in REASONS.items()},
    BY_RATE: "The default would flag",
    BY_KORNAT: "KorNAT’s rule would flag",
}


@staff_page(access.SEE_SURVEY)
def show(request: StaffRequest) -> HttpResponse:
    return _page(request)


@staff_page(access.DESIGN)
@require_POST
def save(request: StaffRequest) -> HttpResponse:
    form = RulesForm(request.POST)
    if form.is_valid():
        with form.saving():
            seen = form.cleaned_data["seen"]
            settings.change(study=request.study, rules=form.rules, seen=seen, by=request.user)
            messages.success(request, SAVED)
            return redirect("quality", request.study.slug)
    return _page(request, form)


@staff_page(access.DESIGN)
@require_POST
def use_preset(request: StaffRequest) -> HttpResponse:
    form = PresetForm(request.POST)
    if form.is_valid():
        with refusals_as_messages(request):
            rules, seen = PRESETS[form.cleaned_data["preset"]], form.cleaned_data["seen"]
            settings.change(study=request.study, rules=rules, seen=seen, by=request.user)
            messages.success(request, SAVED)
    else:
        messages.error(request, "Choose one of the two presets.")
    return redirect("quality", request.study.slug)


def _page(request: StaffRequest, form: RulesForm | None = None) -> HttpResponse:
    study = request.study
    rules = settings.rules_of(study)
    seen = stale_forms.fingerprint(rules)
    live = set(study.tallies.filter(is_live=True).values_list("kind", flat=True).distinct())
    broken = settings.broken_checks(study)
    if len(broken) == study.tallies.filter(is_live=True, kind="consistency").count():
        live.discard("consistency")
    context = {
        "rules": rules,
        "preset": next((name for name, preset in PRESETS.items() if preset == rules), ""),
        "seen": seen,
        "form": form or RulesForm(initial=asdict(rules) | {"seen": seen}),
        "live": live,
        "broken_checks": broken,
        "may_change": access.DESIGN.admits(request.roles),
        "may_read_items": item_access.READ.admits(request.roles),
    }
    if access.SEE_STRATA.admits(request.roles):
        context |= {"may_count": True, **_counts(study)}
    return render(request, "surveys/quality/show.html", context)


def _counts(study: Study) -> dict[str, Any]:
    summary = FlagSummary.objects.filter(study=study).first()
    if summary is None:
        return {}
    checks = []
    for item in settings.counted_checks(study).select_related("approved_revision").order_by("pk"):
        tried, failed = summary.checks.get(str(item.approved_revision_id), (None, None))
        checks.append((item, tried, failed, 100 * failed / tried if failed else 0))
    samples = [name for name in ("main", "pilot") if name in summary.samples]
    return {
        "summary": summary,
        "is_old": summary.basis != settings.basis_of(study),
        "samples": samples,
        "rows": [
            (label, key in REASONS, [summary.samples[name].get(key) for name in samples])
            for key, label in ROWS.items()
            if key != "unchecked" or summary.basis["rules"]["method"] == BY_KORNAT
        ],
        "checks": sorted(checks, key=lambda check: -check[-1])[:MOST_CHECKS_SHOWN],
        "check_count": len(checks),
    }
