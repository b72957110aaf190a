"""The OpenAPI schema, which drf-spectacular draws from what the operations state."""

from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers

from studies.access import outside_studies
from studies.api.errors import Problem
from studies.api.inputs import texts

if TYPE_CHECKING:
    from studies.api.operations import Operation


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()
    fields = serializers.DictField(child=texts(), required=False, help_text="Faults by field.")


def describe(operation: "Operation") -> Any:
    needs = f"the role {operation.rule.needed}" if operation.rule else "only a token"
    reply: dict[Any, Any] = (
        {operation.status: operation.reply_shape}
        if operation.reply_shape
        else {(200, "*/*"): OpenApiTypes.BINARY}
    )
    return extend_schema(
        operation_id=operation.run.__name__,
        description=f"{operation.run.__doc__ or ''} It needs {needs}.".strip(),
        parameters=[operation.query_shape] if operation.query_shape else [],
        request=operation.body,
        responses={**reply, "4XX": OpenApiResponse(ErrorSerializer, "The request was refused.")},
    )


def close_requests(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """A body takes no unknown field, while a reply may gain some."""
    for name, shape in result["components"]["schemas"].items():
        if name.endswith("Request"):
            shape["additionalProperties"] = False
    return result


@outside_studies
@csrf_exempt
def show(request: HttpRequest) -> HttpResponse:
    """It needs no token, since it is the same on every site."""
    if request.method != "GET":
        response = Problem(405, "method_not_allowed", "Use GET.").response()
        response["Allow"] = "GET"
        return response
    return JsonResponse(_schema())


@cache
def _schema() -> dict[str, Any]:
    return SchemaGenerator(urlconf=settings.CIVIQ_API_URLCONF).get_schema(public=True)
