"""The pages that show, cancel and resume background jobs."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies import jobs
from studies.access import StaffRequest, staff_page
from studies.models import Job
from studies.pages import page_of, refusals_as_messages


@staff_page(jobs.SEE_JOBS)
def job_list(request: StaffRequest) -> HttpResponse:
    page = page_of(request, listed_jobs(request).order_by("-pk"))
    context = {
        "page": page,
        "rows": [(jobs.KINDS[each.kind].title, each) for each in page],
        "is_busy": any(each.is_active for each in page),
    }
    return render(request, "studies/jobs.html", context)


@staff_page(jobs.SEE_JOBS)
def job(request: StaffRequest, job_id: int) -> HttpResponse:
    found = find_job(request, job_id)
    if found.result_url:
        return redirect(found.result_url)
    kind = jobs.KINDS[found.kind]
    context = {"job": found, "title": kind.title, "if_cancelled": kind.if_cancelled}
    if found.status == Job.Status.FAILED:
        context |= {"set_up": kind.set_up, "upload": kind.upload}
    return render(request, "studies/job.html", context)


@staff_page(jobs.SEE_JOBS)
@require_POST
def cancel(request: StaffRequest, job_id: int) -> HttpResponse:
    found = find_job(request, job_id)
    jobs.cancel(job=found, by=request.user)
    return redirect(found)


@staff_page(jobs.SEE_JOBS)
@require_POST
def resume(request: StaffRequest, job_id: int) -> HttpResponse:
    found = find_job(request, job_id)
    with refusals_as_messages(request):
        jobs.resume(job=found, by=request.user)
    return redirect(found)


def listed_jobs(request: StaffRequest) -> QuerySet[Job]:
    kinds = [name for name, kind in jobs.KINDS.items() if kind.rule.admits(request.roles)]
    found = request.study.jobs.filter(kind__in=kinds).select_related("started_by")
    # Routine upkeep would bury the jobs that people look for.
    found = found.exclude(started_by=None, is_command=False, status=Job.Status.DONE)
    return found.defer("arguments")


def find_job(request: StaffRequest, job_id: int) -> Job:
    found = get_object_or_404(request.study.jobs, pk=job_id)
    jobs.KINDS[found.kind].rule.require(request.user, request.study)
    return found
