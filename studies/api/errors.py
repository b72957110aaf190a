"""The one shape of an error."""

from django.http import JsonResponse


class Problem(Exception):
    """An error of the API.

    `code` is for programs, and never changes. `detail` and `fields` are for people.
    """

    def __init__(
        self, status: int, code: str, detail: str, fields: dict[str, list[str]] | None = None
    ) -> None:
        self.status, self.code, self.detail, self.fields = status, code, detail, fields

    def response(self) -> JsonResponse:
        said = {"code": self.code, "detail": self.detail}
        return JsonResponse(
            said | {"fields": self.fields} if self.fields else said,
            status=self.status,
            headers={"WWW-Authenticate": "Bearer"} if self.status == 401 else None,
            json_dumps_params={"ensure_ascii": False},
        )


def invalid(detail: str) -> Problem:
    return Problem(400, "invalid", detail)


def invalid_fields(fields: dict[str, list[str]]) -> Problem:
    name, faults = next(iter(fields.items()))
    return Problem(400, "invalid", f"{name}: {faults[0]}", fields)


def not_found(detail: str = "There is no such thing, or it is not yours to see.") -> Problem:
    return Problem(404, "not_found", detail)
