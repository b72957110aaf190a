"""Serve the consent text with its history, and the ethics approvals."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from items.translations import languages
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_on
from surveys import access
from surveys.models import Consent
from surveys.setup import consent, waves
from surveys.setup.forms.design import ApprovalForm, ConsentForm


@staff_page(access.SEE_SURVEY)
def overview(request: StaffRequest, version: int | None = None) -> HttpResponse:
    versions = Consent.published(request.study)
    shown = None if version is None else get_object_or_404(versions, version=version)
    return _page(request, ApprovalForm(), shown)


@staff_page(access.RECORD_ETHICS)
def publish(request: StaffRequest) -> HttpResponse:
    study = request.study
    latest = Consent.published(study).last() or Consent(version=0)
    form = ConsentForm(request.POST or None, study=study, latest=latest)
    if form.is_valid():
        with form.saving():
            saved = consent.publish(study=study, by=request.user, **form.publication)
            if saved.version == form.cleaned_data["seen"]:
                messages.info(request, f"Nothing changed, so version {saved.version} stands.")
            else:
                messages.success(request, f"Published version {saved.version}.")
            return redirect("consent", study.slug)
    context = {
        "form": form,
        "latest": latest,
        "wordings": _wordings(latest),
        "is_overtaken": form.is_bound and form.cleaned_data.get("seen") != latest.version,
    }
    return render(request, "surveys/setup/publish.html", context)


@staff_page(access.RECORD_ETHICS)
@require_POST
def record_approval(request: StaffRequest) -> HttpResponse:
    form = ApprovalForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            waves.record_approval(study=request.study, by=request.user, **form.cleaned_data)
            messages.success(request, "Recorded the approval.")
            return redirect("consent", request.study.slug)
    return _page(request, form)


def _translations(version: Consent) -> list[tuple[languages.Language, str]]:
    return [(languages.LANGUAGES[code], text) for code, text in version.translations.items()]


def _wordings(version: Consent) -> list[tuple[languages.Language | None, list[str], str]]:
    """Return the key points and the text in each language. The original's language is None."""
    codes = (Consent.ORIGINAL, *version.translations)
    return [(languages.LANGUAGES.get(code), *version.in_language(code)) for code in codes]


def _page(request: StaffRequest, form: ApprovalForm, shown: Consent | None = None) -> HttpResponse:
    study = request.study
    versions = list(Consent.published(study).reverse())
    latest = versions[0] if versions else Consent(version=0)
    context = {
        "latest": latest,
        "shown": shown or latest,
        "wordings": _wordings(shown or latest),
        "history": [(version, _translations(version)) for version in versions],
        "unoffered": [each for each in languages.of(study) if each.code not in latest.translations],
        "approvals": study.ethics_approvals.select_related("recorded_by").order_by("-pk"),
        "standing": waves.standing(study),
        "form": form,
        "may_record": access.RECORD_ETHICS.admits(request.roles),
    }
    return render(request, "surveys/setup/consent.html", context)
