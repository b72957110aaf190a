"""An operation is a function that states its rule, what it takes and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.views import APIView

from studies.access import Rule
from studies.api import inputs, pagination
from studies.api.authentication import admit
from studies.api.errors import Problem, invalid, not_found
from studies.api.parser import LARGEST
from tabular.errors import InputError, UserError

Shape = Any  # a class of serializer, which has no type hints


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()
    fields = serializers.DictField(
        child=inputs.texts(), required=False, help_text="Faults by field."
    )


@dataclass(frozen=True)
class Operation:
    """One method of one route, with its rule and the shapes that it takes and gives.

    With no `rule`, any token will do, and `run` looks among its owner's own rows.

    `run` gets the address's parts, and `asked` if there is a `body` or a `query`. It returns the
    rows that it `lists`, or the thing that it `gives`, or with neither a file.
    """

    run: Callable[..., Any]
    rule: Rule | None
    body: Shape = None
    query: Shape = None
    gives: Shape = None
    lists: Shape = None
    status: int = 200

    @property
    def query_shape(self) -> Shape:
        return self.query or (pagination.PageQuery if self.lists else None)

    @property
    def reply_shape(self) -> Shape:
        return pagination.page_shape(self.lists) if self.lists else self.gives

    def answer(self, request: Any, **place: Any) -> HttpResponseBase:
        if self.rule:
            admit(request, place.pop("study"), self.rule)
        if any(isinstance(part, int) and part > LARGEST for part in place.values()):
            raise Http404
        query = inputs.read(self.query_shape, request.GET.dict()) if self.query_shape else {}
        window = {name: query.pop(name) for name in ("after", "limit") if self.lists}
        if self.body or self.query:
            place["asked"] = inputs.read(self.body, request.data) if self.body else query
        found = self.run(request, **place)
        if self.reply_shape is None:
            return found
        if self.lists:
            found = pagination.page_of(request, found, **window)
        return Response(self.reply_shape(found, context={"request": request}).data, self.status)


def operation(rule: Rule | None, **shapes: Any) -> Callable[[Callable[..., Any]], Operation]:
    """Make a function an operation. Its name is the schema's `operationId`, so it never changes."""
    return lambda run: Operation(run, rule, **shapes)


class Route(APIView):
    def perform_content_negotiation(self, request: Any, force: bool = False) -> tuple[Any, str]:
        """Choose JSON, whatever the request says that it accepts."""
        return JSONRenderer(), JSONRenderer.media_type

    def initial(self, request: Any, *arguments: Any, **place: Any) -> None:
        if request.method not in self.allowed_methods:
            raise Problem(405, "method_not_allowed", f"Use {' or '.join(self.allowed_methods)}.")
        super().initial(request, *arguments, **place)

    def handle_exception(self, error: Exception) -> HttpResponse:
        return _as_problem(error).response()


def route(**by_method: Operation) -> Any:
    """Return the view for one address."""
    handlers = {method: _handler(each) for method, each in by_method.items()}
    view = type("Route", (Route,), {"http_method_names": list(by_method), **handlers}).as_view()  # type: ignore[attr-defined]
    view.rules = {method: each.rule for method, each in by_method.items()}
    return view


def _handler(each: Operation) -> Any:
    def handle(view: Route, request: Any, **place: Any) -> HttpResponseBase:
        return each.answer(request, **place)

    return _describe(each)(handle)


def _describe(operation: Operation) -> Any:
    """Return the decorator that puts the operation into the OpenAPI schema."""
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


def _as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case Http404():
            return not_found()
        case PermissionDenied():
            return Problem(403, "forbidden", str(error))
        case InputError():
            return invalid(str(error))
        case UserError():
            return Problem(409, "refused", str(error))
        case SuspiciousOperation():
            return invalid("The address has too many parameters.")
        case UnsupportedMediaType():
            return Problem(415, "not_json", "Send JSON, with `Content-Type: application/json`.")
    raise error
