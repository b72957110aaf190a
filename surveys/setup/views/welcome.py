"""Serve the form for the welcome, beside what respondents now read."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studies.access import StaffRequest, staff_page
from surveys import access
from surveys.language import voice
from surveys.respondent.welcome import welcome_of
from surveys.setup import stale_forms, welcome
from surveys.setup.forms.fields import SeenForm, SentenceField


def _part(label: str, help_text: str) -> SentenceField:
    return SentenceField(
        rows=3, max_length=welcome.LONGEST_PART, required=False, label=label, help_text=help_text
    )


class WelcomeForm(SeenForm):
    purpose = _part("Why you are asking", "One or two short sentences, in everyday words.")
    asker = _part("Who is asking", "Name an organization that people know, and how to reach it.")
    benefit = _part("What people get", "Coins and the rewards in stock are added for you.")


@staff_page(access.DESIGN)
def edit(request: StaffRequest) -> HttpResponse:
    study = request.study
    stored = welcome.Words.of(study)
    shown = vars(stored) | {"seen": stale_forms.fingerprint(stored)}
    form = WelcomeForm(request.POST or None, initial=shown)
    if form.is_valid():
        with form.saving():
            said = dict(form.cleaned_data)
            seen = said.pop("seen")
            welcome.reword(study=study, words=welcome.Words(**said), seen=seen, by=request.user)
            messages.success(request, "Saved the welcome.")
            return redirect("survey-welcome", study.slug)
    spoken = voice.voice_of(study, study.language)
    context = {"form": form, "welcome": welcome_of(study, spoken), "say": spoken.say}
    return render(request, "surveys/setup/welcome.html", context)
