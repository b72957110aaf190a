"""The researcher's pages."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scoring import access
from scoring.judging.marks import agreement
from scoring.leaderboard import reports
from scoring.leaderboard.services import obstacle
from scoring.runs import comparison, services
from scoring.runs.cost_estimates import estimate
from scoring.runs.forms import BudgetForm, RunForm, ThresholdsForm
from scoring.runs.models import Run, Thresholds
from scoring.runs.previews import preview
from studies import audit
from studies.access import StaffRequest, staff_page
from studies.pages import STANDALONE, page_of, refusals_as_messages, refusals_on

# The budget that is offered leaves room to ask again where a reply cannot be read.
CALLS_FOR_A_NEW_PROMPT = 2
DOWNLOADS = {
    "calls.jsonl": "Every prompt, with its raw reply.",
    "run.json": "The settings, and what the run used.",
    "scores.json": "Every score and breakdown.",
    "dilemmas.csv": "Pole shares under plain prompts, for “civiq stability”.",
    "texts.csv": "What the model wrote under plain prompts, for “civiq texts”.",
    "report.html": "The report, as one file that opens anywhere.",
}


@staff_page(access.SEE_RUNS)
def runs(request: StaffRequest) -> HttpResponse:
    found = request.study.scoring_runs.select_related("release", "job", "made_by")
    context = {
        "page": page_of(request, found.order_by("-number")),
        "may_score": access.SCORE.admits(request.roles),
    }
    return render(request, "scoring/runs/runs.html", context)


@staff_page(access.SCORE)
def new(request: StaffRequest) -> HttpResponse:
    form = RunForm(request.POST or None, study=request.study)
    as_chosen = None
    if form.is_valid():
        with refusals_on(form):
            order, nonce = form.order(), form.cleaned_data["nonce"]
            as_chosen = preview(order) if order.options else None
            if "estimate" not in request.POST:
                return redirect(services.start(order=order, nonce=nonce, by=request.user))
    chosen = form.cleaned_data if form.is_bound else {}
    release = chosen.get("release") or form.releases.first()
    context = {
        "form": form,
        "release": release,
        "as_chosen": as_chosen,
        "estimate": release and estimate(release, chosen.get("distribution", ""), form.endpoints),
    }
    return render(request, "scoring/runs/new.html", context)


@staff_page(access.SEE_RUNS)
def run(request: StaffRequest, number: int) -> HttpResponse:
    found = find_run(request, number)
    initial = vars(found)
    if found.awaits_budget:
        initial = initial | {"call_budget": found.job.total * CALLS_FOR_A_NEW_PROMPT or None}
    return _run_page(request, found, BudgetForm(initial=initial))


@staff_page(access.SCORE)
@require_POST
def resume(request: StaffRequest, number: int) -> HttpResponse:
    found, form = find_run(request, number), BudgetForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            services.resume(run=found, by=request.user, **form.cleaned_data)
            return redirect(found)
    return _run_page(request, find_run(request, number), form)


@staff_page(access.SCORE)
@require_POST
def rescore(request: StaffRequest, number: int) -> HttpResponse:
    found = find_run(request, number)
    with refusals_as_messages(request):
        services.rescore(run=found, by=request.user)
    return redirect(found)


@staff_page(access.SEE_RUNS)
def compare(request: StaffRequest) -> HttpResponse:
    named = [int(n) for n in request.GET.getlist("run") if n.isdecimal() and len(n) < 10]
    found = request.study.scoring_runs.filter(number__in=named[:3]).select_related("release")
    if len(pair := list(found.order_by("-number"))) != 2:
        messages.error(request, "Tick exactly two runs to compare them.")
    else:
        with refusals_as_messages(request):
            context = {"run": pair[0], "other": pair[1], "rows": comparison.compare(*pair)}
            return render(request, "scoring/runs/compare.html", context)
    return redirect("scoring", request.study.slug)


@staff_page(access.SEE_RUNS)
def report(request: StaffRequest, number: int, is_public: bool = False) -> HttpResponseBase:
    found = find_run(request, number)
    if not found.summary:
        raise Http404
    if is_public:
        return reports.as_page(found)
    return FileResponse((found.folder / "report.html").open("rb"), headers=STANDALONE)


@staff_page(access.SEE_RUNS)
def download(request: StaffRequest, number: int, name: str) -> FileResponse:
    found = find_run(request, number)
    if name not in _downloads(found):
        raise Http404
    audit.record("scoring.downloaded", found, study=request.study, by=request.user, file=name)
    return FileResponse((found.folder / name).open("rb"), as_attachment=True)


@staff_page(access.SET_THRESHOLDS)
def thresholds(request: StaffRequest) -> HttpResponse:
    form = ThresholdsForm(request.POST or None, initial=Thresholds.of(request.study))
    if form.is_valid():
        services.set_thresholds(study=request.study, by_kind=form.cleaned_data, by=request.user)
        messages.success(request, "The thresholds are saved.")
        return redirect("scoring-thresholds", request.study.slug)
    return render(request, "scoring/runs/thresholds.html", {"form": form})


def find_run(request: StaffRequest, number: int) -> Run:
    found = request.study.scoring_runs.select_related("release", "job", "made_by", "endpoint")
    return get_object_or_404(found, number=number)


def _run_page(request: StaffRequest, found: Run, form: BudgetForm) -> HttpResponse:
    context = {
        "run": found,
        "job": found.job,
        "form": form,
        "scores": found.scores.defer("draws"),
        "agreement": agreement(found) if found.verdicts.exists() else None,
        "downloads": _downloads(found),
        "obstacle": obstacle(found),
        "is_stale": found.has_stale_thresholds,
        "may_score": access.SCORE.admits(request.roles),
    }
    return render(request, "scoring/runs/run.html", context)


def _downloads(found: Run) -> dict[str, str]:
    return {name: use for name, use in DOWNLOADS.items() if (found.folder / name).exists()}
