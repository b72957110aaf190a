"""One case at a time, without the judge's grade."""

from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from scoring import access
from scoring.judging import marks
from scoring.judging.models import Grade
from scoring.runs.views import find_run
from studies import undo
from studies.access import StaffRequest, staff_page

GRADES = {str(grade.value): grade for grade in Grade}


@staff_page(access.SEE_RUNS)
def verdicts(request: StaffRequest, number: int) -> HttpResponse:
    run = find_run(request, number)
    waiting, total = run.verdicts.exclude(marks__marker=request.user), run.verdicts.count()
    # A mark that can still be undone would give the judge's grade away, by moving the table.
    fresh = marks.latest(run, request.user) if "marked" in request.GET else None
    context = {
        "fresh": fresh,
        "run": run,
        "verdict": waiting.order_by("position").first(),
        "total": total,
        "done": total - waiting.count(),
        "grades": list(Grade),
        "agreement": marks.agreement(run, without=fresh),
    }
    return render(request, "scoring/judging/verdicts.html", context)


@staff_page(access.SEE_RUNS)
@require_POST
def mark(request: StaffRequest, number: int, position: int) -> HttpResponse:
    verdict = get_object_or_404(find_run(request, number).verdicts, position=position)
    if (grade := GRADES.get(request.POST.get("grade", ""))) is None:
        return HttpResponseBadRequest("Choose one of the three grades.")
    marks.mark(verdict=verdict, grade=grade, by=request.user)
    said = f"You marked that case “{verdict.marks.get(marker=request.user).get_grade_display()}”."
    undo.done(
        request, said, undo=reverse("verdict-undo", args=[request.study.slug, number, position])
    )
    return redirect(reverse("verdicts", args=[request.study.slug, number], query={"marked": 1}))


@staff_page(access.SEE_RUNS)
@require_POST
def unmark(request: StaffRequest, number: int, position: int) -> HttpResponse:
    verdict = get_object_or_404(find_run(request, number).verdicts, position=position)
    with undo.reported(request, "Mark the case again."):
        marks.unmark(verdict=verdict, by=request.user)
    return redirect("verdicts", request.study.slug, number)
