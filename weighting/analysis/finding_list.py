"""Filter and order the list of findings, and hide the figures that a reader may not see."""

from typing import Any, NamedTuple

from django import forms
from django.db.models import Case, Count, F, FloatField, Q, QuerySet, When

from items.kinds import KINDS
from items.topics.models import Topic
from surveys.assignment.dif_audit import ENOUGH_ANSWERS
from weighting.analysis.flags import FLAGS
from weighting.analysis.models import Analysis, Finding


class Order(NamedTuple):
    label: str
    column: str
    is_descending: bool = False


# Each figure of the list, and the count of people on which it rests.
BASES = {
    "skipped": "asked",
    "clearly": "rated",
    "polarisation": "answers",
    "right": "answers",
    "discrimination": "answers",
}
ORDERS = {
    "": Order("Most flags", "flag_count", is_descending=True),
    "clearly": Order("Least clear", "shown_clearly"),
    "skipped": Order("Most skipped", "shown_skipped", is_descending=True),
    "polarisation": Order("Most polarised", "shown_polarisation", is_descending=True),
    "hardest": Order("Hardest", "shown_right"),
    "easiest": Order("Easiest", "shown_right", is_descending=True),
    "discrimination": Order("Least discriminating", "shown_discrimination"),
    "item": Order("Item ID", "item__code"),
}
_HAS_KEY = Q(revision__answer__isnull=False)
AUDITS = {
    "audited": _HAS_KEY & Q(answers__gte=ENOUGH_ANSWERS),
    "unaudited": _HAS_KEY & Q(answers__lt=ENOUGH_ANSWERS),
}


def audit_counts(analysis: Analysis) -> dict[str, int]:
    """Count the items with a key that had enough answers to be audited for DIF, and the others."""
    return analysis.findings.aggregate(
        **{name: Count("pk", filter=q) for name, q in AUDITS.items()}
    )


class FilterForm(forms.Form):
    flag = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(
        required=False,
        choices=[("", "Any"), *((k.name, k.label) for k in KINDS.values() if not k.is_check)],
    )
    topic = forms.ChoiceField(required=False)
    audit = forms.ChoiceField(
        required=False, label="DIF", choices=[("", "Any"), *((n, n.capitalize()) for n in AUDITS)]
    )
    sort = forms.ChoiceField(
        required=False, label="Order", choices=[(name, by.label) for name, by in ORDERS.items()]
    )

    def __init__(self, data: Any, *, analysis: Analysis) -> None:
        super().__init__(data)
        self.analysis = analysis
        labels = {"any": "Any flag"} | {name: flag.label for name, flag in FLAGS.items()}
        topics = Topic.objects.filter(pk__in=analysis.findings.values("item__topic"))
        fields: Any = self.fields
        fields["flag"].choices = [
            ("", "All items"),
            *(
                (name, f"{text} ({analysis.totals.get(name, 0):,})")
                for name, text in labels.items()
            ),
        ]
        fields["topic"].choices = [("", "Any"), *topics.order_by("name").values_list("pk", "name")]

    def findings(self, floor: int) -> QuerySet[Finding]:
        """Return the findings that pass the filters, in the chosen order.

        A figure on fewer than `floor` people is null, so that not even the order tells it.
        """
        self.is_valid()  # a choice that is not on offer shows its error and filters nothing
        chosen = self.cleaned_data
        found = self.analysis.findings.all()
        if flag := chosen.get("flag"):
            found = found.filter(flag_count__gt=0)
            found = found if flag == "any" else found.filter(reasons__has_key=flag)
        if kind := chosen.get("kind"):
            found = found.filter(item__kind=kind)
        if topic := chosen.get("topic"):
            found = found.filter(item__topic=topic)
        if audit := chosen.get("audit"):
            found = found.filter(AUDITS[audit])
        shown = {
            f"shown_{name}": Case(
                When(**{f"{base}__gte": floor}, then=F(name)), output_field=FloatField()
            )
            for name, base in BASES.items()
        }
        order = ORDERS[chosen.get("sort", "")]
        column = F(order.column)
        first = column.desc(nulls_last=True) if order.is_descending else column.asc(nulls_last=True)
        rows = found.annotate(**shown).order_by(first, "item_id").defer("evidence")
        return rows.prefetch_related("item", "revision")
