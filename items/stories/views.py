"""Have a story checked, from its review screen."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from items import access
from items.drafting import runs
from items.review.views import revision_or_404
from llms.models import endpoints_in_use
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.models import Study
from studies.pages import refusals_as_messages


class CheckForm(forms.Form):
    nonce = forms.UUIDField()

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.fields["endpoint"] = forms.ModelChoiceField(endpoints_in_use(study))


@staff_page(access.ASK_MODELS)
@require_POST
def check(request: StaffRequest, item_id: int, number: int) -> HttpResponse:
    revision = revision_or_404(request, item_id, number)
    form = CheckForm(request.POST, study=request.study)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Refused("Choose a model that is in use to run the checks.")
        return redirect(runs.start_checks(revision=revision, by=request.user, **form.cleaned_data))
    return redirect(revision.item)
