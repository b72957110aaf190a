"""Serve the dashboard in the API. It takes its figures from the page's own `overview`."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from studies.api.authentication import ApiRequest
from studies.api.operations import operation, route
from surveys import access
from surveys.dashboard.strata import Row, Table
from surveys.dashboard.views import overview


class TotalsSerializer(serializers.Serializer):
    consented = serializers.IntegerField()
    answering = serializers.IntegerField(help_text="People who gave at least one answer.")
    blocks = serializers.IntegerField(help_text="Finished ones.")
    simulated = serializers.IntegerField(help_text="How many of the people are simulated.")


class LinkTotalsSerializer(serializers.Serializer):
    slug = serializers.CharField(source="link.slug")
    name = serializers.CharField(source="link.name")
    wave = serializers.CharField(source="link.wave")
    is_pilot = serializers.BooleanField(source="link.wave.is_pilot")
    is_excluded = serializers.BooleanField()
    totals = TotalsSerializer()


class LevelSerializer(serializers.Serializer):
    label = serializers.CharField()
    people = serializers.IntegerField(allow_null=True, help_text="Rounded to tens; null if hidden.")
    is_under_ten = serializers.BooleanField(help_text="False says nothing of a hidden level.")
    quota = serializers.IntegerField(allow_null=True)
    share = serializers.SerializerMethodField(help_text="In percent.")
    target = serializers.SerializerMethodField(help_text="In percent.")

    def get_share(self, row: Row) -> int | None:
        return _as_on_the_page(row.share)

    def get_target(self, row: Row) -> int | None:
        return _as_on_the_page(row.target)


class StratumSerializer(serializers.Serializer):
    name = serializers.CharField(source="stratum.name")
    levels = LevelSerializer(source="rows", many=True)


class KindProgressSerializer(serializers.Serializer):
    kind = serializers.CharField()
    is_audit = serializers.BooleanField(help_text="The row is of the items audited for DIF.")
    wanted = serializers.IntegerField(help_text="An effective size; in the audit, answers.")
    items = serializers.IntegerField()
    items_short = serializers.IntegerField(source="short")
    percent = serializers.IntegerField(help_text="How much of what is wanted has come in.")


class BatchSerializer(serializers.Serializer):
    as_of = serializers.DateField()
    has_simulated = serializers.BooleanField()
    wanted_size = serializers.IntegerField(help_text="The effective size wanted for a value item.")
    items = serializers.IntegerField(help_text="In the field.")
    items_short = serializers.IntegerField()
    blocks_needed = serializers.IntegerField()
    kinds = KindProgressSerializer(many=True, help_text="Each kind against its own size.")
    strata = StratumSerializer(many=True, allow_null=True, help_text="Null for field staff.")


class FieldProgressSerializer(serializers.Serializer):
    is_open = serializers.BooleanField()
    totals = TotalsSerializer()
    withdrawn = serializers.IntegerField()
    links = LinkTotalsSerializer(many=True)
    batch = BatchSerializer(
        allow_null=True, help_text="It moves only once ten more people have answered."
    )


@operation(access.SEE_SURVEY, gives=FieldProgressSerializer)
def get_field_progress(request: ApiRequest) -> dict[str, Any]:
    """Live totals, and the sample as of its latest batch."""
    shown = overview(request)
    snapshot, precision = shown["snapshot"], shown["precision"]
    tables: list[Table] | None = shown.get("tables")
    return {
        "is_open": shown["is_open"],
        "totals": shown["total"],
        "withdrawn": request.study.tombstones.count(),
        "links": [
            {"link": link, "is_excluded": bool(link.exclusion), "totals": totals}
            for link, totals in shown["links"].items()
        ],
        "batch": snapshot
        and {
            "as_of": snapshot.made_on,
            "has_simulated": snapshot.has_simulated,
            "wanted_size": request.study.survey.wanted_size,
            "items": precision.items,
            "items_short": precision.short,
            "blocks_needed": precision.blocks,
            "kinds": precision.goals,
            "strata": tables,
        },
    }


def _as_on_the_page(percent: float | None) -> int | None:
    return None if percent is None else int(percent + 0.5)


urlpatterns = [path("studies/<slug:study>/progress/field/", route(get=get_field_progress))]
