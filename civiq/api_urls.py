"""Route the addresses under /api/, for which `studies.api.middleware` chooses this module."""

from django.http import HttpRequest, HttpResponse
from django.urls import include, is_valid_path, path, re_path
from django.views.decorators.csrf import csrf_exempt

from civiq import urls
from studies.access import outside_studies
from studies.api import schema
from studies.api.errors import Problem, not_found

MODULES = (
    "studies.api.studies",
    "studies.api.jobs",
    "items.bank.api",
    "items.review.api",
    "items.page.api",
    "items.oversight.api",
    "surveys.dashboard.api",
    "weighting.runs.api",
    "governance.releases.api",
    "governance.findings.api",
    "governance.grants.api",
    "governance.applications.api",
    "governance.applications.staff_api",
    "scoring.runs.api",
)


@outside_studies
@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    """Answer 404 in JSON, and say so if the address only lacks its last slash.

    Django would redirect for a missing slash, which loses a POST's body.
    """
    slashed = is_valid_path(f"{request.path_info}/", __name__)
    if slashed and slashed.func is not no_such_route:
        return not_found("This address needs a slash at its end.").response()
    return not_found("There is no such route. /api/v1/schema/ lists them.").response()


def handler500(request: HttpRequest) -> HttpResponse:
    advice = "Something went wrong on the server. It is safe to send the request again."
    return Problem(500, "server_error", advice).response()


urlpatterns = [
    path("api/v1/schema/", schema.show),
    *(path("api/v1/", include(module)) for module in MODULES),
    re_path("^api/", no_such_route),
    # No request reaches these from here, but mail and jobs name pages.
    *urls.urlpatterns,
]
