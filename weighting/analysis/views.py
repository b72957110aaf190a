"""Show the list of items with their flags, and each item's evidence."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items.review import lead_actions
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.models import Job
from studies.pages import page_of, refusals_as_messages
from weighting import access
from weighting.analysis import services
from weighting.analysis.finding_list import FilterForm, audit_counts
from weighting.analysis.finding_page import Sight, shown
from weighting.analysis.models import Analysis, Finding
from weighting.analysis.tasks import analyse_items


@staff_page(access.READ)
def findings(request: StaffRequest, wave: str | None = None) -> HttpResponse:
    study, sight = request.study, Sight.of(request)
    made = {each.wave: each for each in sight.analyses(study).order_by("pk")}
    wave = _known(wave or next(reversed(made), Analysis.Wave.MAIN))
    jobs = study.jobs.filter(kind=analyse_items.name, status__in=Job.ACTIVE)
    context = {
        "wave": Analysis.Wave(wave),
        "waves": list(Analysis.Wave),
        "sight": sight,
        "may_analyse": access.ANALYSE.admits(request.roles),
        "under_way": jobs.filter(arguments__wave=wave).first(),
    }
    if analysis := made.get(wave):
        form = FilterForm(request.GET, analysis=analysis)
        page = page_of(request, form.findings(sight.floor))
        context |= {
            "analysis": analysis,
            "people": sight.count(analysis.people),
            "audit": audit_counts(analysis),
            "form": form,
            "page": page,
            "rows": [(finding, sight.count(finding.answers)) for finding in page],
        }
    return render(request, "weighting/analysis/findings.html", context)


@staff_page(access.ANALYSE)
@require_POST
def start(request: StaffRequest, wave: str) -> HttpResponse:
    return redirect(analyse_items.start(study=request.study, by=request.user, wave=_known(wave)))


@staff_page(access.READ)
def finding(request: StaffRequest, wave: str, item_id: int) -> HttpResponse:
    found, sight = _finding(request, wave, item_id), Sight.of(request)
    context = {
        "finding": found,
        "analysis": found.analysis,
        "item": found.item,
        "sight": sight,
        "may_send": lead_actions.RECALL.admits(request.roles),
        **shown(found, sight),
    }
    return render(request, "weighting/analysis/finding.html", context)


@staff_page(lead_actions.RECALL)
@require_POST
def send_back(request: StaffRequest, wave: str, item_id: int) -> HttpResponse:
    found = _finding(request, wave, item_id)
    with refusals_as_messages(request):
        if step := services.send_back(finding=found, by=request.user):
            address = reverse("step-undo", args=[request.study.slug, step.pk])
            undo.done(request, f"{found.item} is back with the editors.", undo=address)
        else:
            messages.info(request, f"The editors have had this evidence on {found.item} already.")
    return redirect(found)


def _known(wave: str) -> str:
    if wave not in Analysis.Wave.values:
        raise Http404
    return wave


def _finding(request: StaffRequest, wave: str, item_id: int) -> Finding:
    rows = Finding.objects.select_related("analysis__study", "item__topic", "revision")
    ready = Sight.of(request).analyses(request.study).filter(wave=wave)
    return get_object_or_404(rows, analysis__in=ready, item=item_id)
