"""Serve the pages on which a researcher starts, reads and compares weighting runs."""

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.models import Job
from studies.pages import STANDALONE, page_of, refusals_on
from weighting import access, change_findings, model_verdicts
from weighting.runs import group_differences, storage
from weighting.runs.choices import Choices, link_names
from weighting.runs.forms import RunForm
from weighting.runs.models import Run
from weighting.runs.tasks import weigh_study

DELETED = "The results of this study’s runs were deleted with its answers."


@staff_page(access.WEIGH)
def runs(request: StaffRequest) -> HttpResponse:
    saved = request.study.weighting_runs.select_related("job__started_by").order_by("-pk")
    under_way = request.study.jobs.filter(kind=weigh_study.name, status__in=Job.ACTIVE).first()
    context = {"page": page_of(request, saved), "under_way": under_way, "failed": _failed(request)}
    return render(request, "weighting/runs/runs.html", context)


@staff_page(access.WEIGH)
@require_POST
def start(request: StaffRequest) -> HttpResponse:
    return redirect(weigh_study.start(study=request.study, by=request.user))


@staff_page(access.WEIGH)
def set_up(request: StaffRequest, run_id: int | None = None) -> HttpResponse:
    """Ask for a run's choices, and start it.

    The form starts from the choices of an earlier run, if named, or of one that failed.
    """
    study = request.study
    failed = _failed(request) if run_id is None else None
    earlier = _run(request, run_id).choices if run_id is not None else failed and failed.arguments
    start = Choices.usual(study)
    if earlier:
        # A run from before a choice existed says nothing of what its user wants there.
        start = Choices(**{"modelled": True, "by_stratum": start.by_stratum} | earlier)
    form = RunForm(request.POST or None, request.FILES or None, study=study, start=start)
    if form.is_valid():
        with refusals_on(form):
            return redirect(weigh_study.start(study=study, by=request.user, **vars(form.choices())))
    return render(request, "weighting/runs/set_up.html", {"form": form, "failed": failed})


@staff_page(access.WEIGH)
def run(request: StaffRequest, run_id: int) -> HttpResponse:
    found = _run(request, run_id)
    verdicts, links = model_verdicts.load(found.folder), link_names(request.study)
    context = {
        "run": found,
        "changes": change_findings.load(found.folder),
        "verdicts": verdicts,
        "overview": model_verdicts.overview(verdicts) if verdicts else [],
        "model_limits": model_verdicts.LIMITS,
        "differences": group_differences.load(found.folder),
        "choices": found.chosen.described(links),
        "exclusions": found.named_exclusions(links),
        "downloads": storage.offered(found),
        "earlier": request.study.weighting_runs.filter(pk__lt=found.pk).order_by("pk").last(),
    }
    return render(request, "weighting/runs/run.html", context)


@staff_page(access.WEIGH)
def compare(request: StaffRequest) -> HttpResponse:
    from weighting.runs import comparison

    named = [
        int(each) for each in request.GET.getlist("run") if each.isdecimal() and len(each) < 10
    ]
    pair = list(request.study.weighting_runs.filter(pk__in=named[:3]).order_by("pk"))
    if len(pair) != 2:
        messages.error(request, "Tick exactly two runs to compare them.")
        return redirect("weighting", request.study.slug)
    if not all((each.folder / "distributions.csv").exists() for each in pair):
        messages.error(request, DELETED)
        return redirect("weighting", request.study.slug)
    links = link_names(request.study)
    before, after = (each.chosen.described(links) for each in pair)
    context = {
        "runs": pair,
        "choices": [(name, before[name], after[name]) for name in before],
        "comparison": comparison.compare(*pair),
    }
    return render(request, "weighting/runs/compare.html", context)


@staff_page(access.WEIGH)
def report(request: StaffRequest, run_id: int) -> FileResponse | HttpResponse:
    found = _run(request, run_id)
    if not (path := found.folder / "report.html").exists():
        messages.error(request, DELETED)
        return redirect(found)
    return FileResponse(path.open("rb"), headers=STANDALONE)


@staff_page(access.WEIGH)
def download(request: StaffRequest, run_id: int, name: str) -> FileResponse:
    return storage.download(run=_run(request, run_id), name=name, by=request.user)


def _failed(request: StaffRequest) -> Job | None:
    """Return the attempt that `?job=` names, or else this person's last, if it failed."""
    jobs, named = request.study.jobs.filter(kind=weigh_study.name), request.GET.get("job", "")
    is_named = named.isdecimal() and len(named) < 10
    jobs = jobs.filter(pk=int(named)) if is_named else jobs.filter(started_by=request.user)
    last = jobs.order_by("pk").last()
    return last if last and last.status == Job.Status.FAILED else None


def _run(request: StaffRequest, run_id: int) -> Run:
    return get_object_or_404(request.study.weighting_runs, pk=run_id)
