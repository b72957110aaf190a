"""Search a study's audit trail, read it, and download it."""

import json
from datetime import UTC, datetime, time
from typing import Any

from django import forms
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from studies import access
from studies.access import StaffRequest, staff_page
from studies.models import AuditEntry, Study, User
from studies.pages import page_of, written_file

NOBODY = "none"


class AuditFilter(forms.Form):
    q = forms.CharField(label="Words", max_length=200, required=False)
    who = forms.ChoiceField(required=False)
    action = forms.ChoiceField(label="What", required=False)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.trail = study.audit_trail.all()
        actors = User.objects.filter(pk__in=self.trail.values("actor")).order_by("username")
        actions = self.trail.order_by("action").values_list("action", flat=True).distinct()
        choices: dict[str, list[tuple[Any, str]]] = {
            "who": [(NOBODY, AuditEntry.NO_ACTOR), *((each.pk, str(each)) for each in actors)],
            "action": [(action, AuditEntry(action=action).description) for action in actions],
        }
        for name, nothing in (("who", "Anyone"), ("action", "Anything")):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [("", nothing), *choices[name]]

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "This is before the first date.")

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return self.trail.none()
        asked = self.cleaned_data
        found = self.trail.alias(said=Cast("detail", TextField()))
        if asked["who"]:
            found = found.filter(actor=None if asked["who"] == NOBODY else asked["who"])
        if asked["action"]:
            found = found.filter(action=asked["action"])
        if asked["since"]:
            found = found.filter(at__gte=datetime.combine(asked["since"], time.min, UTC))
        if asked["until"]:
            found = found.filter(at__lte=datetime.combine(asked["until"], time.max, UTC))
        return found.filter(*map(_mentions, asked["q"].split()))


def _mentions(word: str) -> Q:
    # In JSON, both databases escape quotes, and SQLite also every letter beyond ASCII.
    spellings = {json.dumps(word, ensure_ascii=only)[1:-1] for only in (True, False)}
    found = Q(subject__icontains=word) | Q(action__icontains=word)
    for spelling in sorted(spellings):
        found |= Q(said__icontains=spelling)
    return found


@staff_page(access.READ_AUDIT_TRAIL)
def trail(request: StaffRequest) -> HttpResponse:
    form = AuditFilter(request.GET, study=request.study)
    page = page_of(request, form.entries().order_by("-pk"))
    return render(request, "studies/audit_trail.html", {"form": form, "page": page})


@staff_page(access.READ_AUDIT_TRAIL)
@require_POST
def download(request: StaffRequest) -> FileResponse:
    from studies.audit_trail.export import export

    name = f"{request.study.slug}-audit-trail.csv"
    return written_file(name, lambda to: export(study=request.study, path=to, by=request.user))
