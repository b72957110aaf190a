"""Background jobs, which a script polls until they lead to their result."""

from collections.abc import Callable

from django.db.models import QuerySet
from django.urls import path, reverse
from rest_framework import serializers

from studies import jobs
from studies.api.authentication import ApiRequest
from studies.api.operations import operation, route
from studies.jobs.views import find_job, listed_jobs
from studies.models import Job

# By kind of job: the API's address for what one has made, or "". Higher packages add theirs.
RESULTS: dict[str, Callable[[Job], str]] = {}

STATUSES = [*Job.Status.values, "interrupted"]


class JobProgressSerializer(serializers.Serializer):
    status = serializers.SerializerMethodField(help_text=f"One of: {', '.join(STATUSES)}.")
    is_active = serializers.BooleanField(help_text="Poll until this is false.")
    done = serializers.SerializerMethodField(help_text="Steps, of `total`.")
    total = serializers.IntegerField()
    message = serializers.CharField(help_text="The present step, or why it stopped.")

    def get_status(self, job: Job) -> str:
        return "interrupted" if job.is_interrupted else job.status

    def get_done(self, job: Job) -> int:
        return job.total if job.status == Job.Status.DONE else job.done


class ListedJobSerializer(JobProgressSerializer):
    id = serializers.IntegerField()
    url = serializers.SerializerMethodField()
    kind = serializers.CharField()
    started_by = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()

    def get_url(self, job: Job) -> str:
        request = self.context["request"]
        return request.build_absolute_uri(reverse("api-job", args=[request.study.slug, job.pk]))


class JobSerializer(ListedJobSerializer):
    result = serializers.SerializerMethodField(help_text="The run or release that it made.")

    def get_result(self, job: Job) -> str | None:
        address = RESULTS[job.kind](job) if job.kind in RESULTS else ""
        return self.context["request"].build_absolute_uri(address) if address else None


@operation(jobs.SEE_JOBS, lists=ListedJobSerializer)
def list_jobs(request: ApiRequest) -> QuerySet[Job]:
    """The jobs of those kinds that your roles may start."""
    return listed_jobs(request)


@operation(jobs.SEE_JOBS, gives=JobSerializer)
def get_job(request: ApiRequest, job_id: int) -> Job:
    """A job of a kind that your roles may start."""
    return find_job(request, job_id)


urlpatterns = [
    path("studies/<slug:study>/jobs/", route(get=list_jobs)),
    path("studies/<slug:study>/jobs/<int:job_id>/", route(get=get_job), name="api-job"),
]
