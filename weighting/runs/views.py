"""The researcher's pages."""

from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies import audit
from studies.access import StaffRequest, staff_page
from studies.models import Job
from studies.pages import page_of
from weighting import access
from weighting.runs.tasks import weigh_study

DOWNLOADS = {
    "dataset.jsonl": "Each item with its weighted shares, ready for civiq score.",
    "distributions.csv": "A row for each option: share, standard error and interval.",
    "weights.csv": "A row for each respondent.",
    "report.html": "The report, as one file that opens anywhere.",
}

# The report is one file with its styles inside.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@staff_page(access.WEIGH)
def runs(request: StaffRequest) -> HttpResponse:
    saved = request.study.weighting_runs.select_related("job__started_by").order_by("-pk")
    under_way = request.study.jobs.filter(kind=weigh_study.name, status__in=Job.ACTIVE).first()
    context = {"page": page_of(request, saved), "under_way": under_way}
    return render(request, "weighting/runs/runs.html", context)


@staff_page(access.WEIGH)
@require_POST
def start(request: StaffRequest) -> HttpResponse:
    return redirect(weigh_study.start(study=request.study, by=request.user))


@staff_page(access.WEIGH)
def run(request: StaffRequest, run_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.weighting_runs, pk=run_id)
    return render(request, "weighting/runs/run.html", {"run": found, "downloads": DOWNLOADS})


@staff_page(access.WEIGH)
def report(request: StaffRequest, run_id: int) -> FileResponse:
    found = get_object_or_404(request.study.weighting_runs, pk=run_id)
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return FileResponse((found.folder / "report.html").open("rb"), headers=headers)


@staff_page(access.WEIGH)
def download(request: StaffRequest, run_id: int, name: str) -> FileResponse:
    found = get_object_or_404(request.study.weighting_runs, pk=run_id)
    if name not in DOWNLOADS:
        raise Http404
    audit.record("run.downloaded", found, study=request.study, by=request.user, file=name)
    return FileResponse((found.folder / name).open("rb"), as_attachment=True)
