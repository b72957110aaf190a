"""The OpenAPI schema, which drf-spectacular draws from what the operations state."""

from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.generators import SchemaGenerator

from studies.access import outside_studies
from studies.api.errors import Problem


def close_requests(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Say in the schema that a body takes no unknown field. A reply may gain some."""
    for name, shape in result["components"]["schemas"].items():
        if name.endswith("Request"):
            shape["additionalProperties"] = False
    return result


@outside_studies
@csrf_exempt
def show(request: HttpRequest) -> HttpResponse:
    """Serve the schema. It needs no token, since it is the same on every site."""
    if request.method != "GET":
        response = Problem(405, "method_not_allowed", "Use GET.").response()
        response["Allow"] = "GET"
        return response
    return JsonResponse(_schema())


@cache
def _schema() -> dict[str, Any]:
    return SchemaGenerator(urlconf=settings.CIVIQ_API_URLCONF).get_schema(public=True)
