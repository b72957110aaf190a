"""Lists, oldest first. A page starts from an id, so new rows shift nothing and none is slow."""

from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework import serializers
from rest_framework.utils.urls import replace_query_param

from studies.api.inputs import whole
from studies.pages import PAGE_SIZE

MOST_ROWS = 200


class PageQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=MOST_ROWS, default=PAGE_SIZE)
    after = whole(default=0, help_text="Where the page starts. `next` fills it in.")


@cache
def page_shape(row: type[serializers.Serializer]) -> type[serializers.Serializer]:
    fields = {"results": row(many=True), "next": serializers.URLField(allow_null=True)}
    return type(f"{row.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields)


def page_of(request: HttpRequest, rows: QuerySet[Any], *, after: int, limit: int) -> dict[str, Any]:
    found = list(rows.filter(pk__gt=after).order_by("pk")[: limit + 1])
    if len(found) <= limit:
        return {"results": found, "next": None}
    following = replace_query_param(request.build_absolute_uri(), "after", found[limit - 1].pk)
    return {"results": found[:limit], "next": following}
