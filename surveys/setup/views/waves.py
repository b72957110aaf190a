"""Serve the study's waves, with their links and events."""

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies import site_address
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_as_messages, refusals_on
from studies.site_address import site_of
from surveys import access
from surveys.models import Link, Ticket, Wave
from surveys.setup import links, waves
from surveys.setup.forms.fieldwork import EventForm, WaveForm


@staff_page(access.SEE_SURVEY)
def overview(request: StaffRequest) -> HttpResponse:
    study, site = request.study, site_of(request)
    tickets = Ticket.objects.filter(link__wave__study=study)
    unspent = dict(tickets.values_list("link").annotate(Count("pk")))
    links = list(counted_links(request))
    closed_last = sorted(
        study.waves.order_by("pk"), key=lambda wave: wave.state == Wave.State.CLOSED
    )
    checklist = waves.checklist(study)
    context = {
        "waves": [
            (wave, [(link, unspent.get(link.pk, 0)) for link in links if link.wave == wave])
            for wave in closed_last
        ],
        "events": [
            (event, [link for link in links if link.event == event]) for event in study.events.all()
        ],
        "checklist": [(need, need.rule.admits(request.roles)) for need in checklist],
        "is_ready": all(need.is_met for need in checklist),
        "standing": waves.standing(study),
        "site": site,
        "is_loopback": site_address.is_loopback(site),
        "may_open": access.OPEN_SURVEY.admits(request.roles),
        "may_manage": access.MANAGE_LINKS.admits(request.roles),
    }
    return render(request, "surveys/setup/waves.html", context)


@staff_page(access.OPEN_SURVEY)
def add(request: StaffRequest) -> HttpResponse:
    form = WaveForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            wave = waves.add_wave(study=request.study, by=request.user, **form.cleaned_data)
            messages.success(request, f"Added {wave}. Give it a link, then open it.")
            return redirect("waves", request.study.slug)
    context = {"form": form, "title": "Add a wave", "action": "Add the wave"}
    return render(request, "surveys/setup/fieldwork_form.html", context)


@staff_page(access.OPEN_SURVEY)
@require_POST
def switch(request: StaffRequest, pk: int, state: Wave.State) -> HttpResponse:
    """Open or pause a wave."""
    return _set_state(request, get_object_or_404(request.study.waves, pk=pk), state)


@staff_page(access.OPEN_SURVEY)
def close(request: StaffRequest, pk: int) -> HttpResponse:
    wave = get_object_or_404(request.study.waves, pk=pk)
    if "confirm" in request.POST or wave.state == Wave.State.CLOSED:
        return _set_state(request, wave, Wave.State.CLOSED)
    return render(request, "surveys/setup/close.html", {"wave": wave})


@staff_page(access.MANAGE_LINKS)
def event(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    """Add an event, or edit one."""
    study = request.study
    stored = None if pk is None else get_object_or_404(study.events, pk=pk)
    form = EventForm(request.POST or None, initial=vars(stored) if stored else None)
    if form.is_valid():
        with refusals_on(form):
            saved = links.save_event(
                study=study, event=stored, by=request.user, **form.cleaned_data
            )
            messages.success(request, f"Saved {saved}.")
            return redirect("waves", study.slug)
    context = {"form": form, "title": stored or "Add an event", "action": "Save the event"}
    return render(request, "surveys/setup/fieldwork_form.html", context)


def counted_links(request: StaffRequest) -> QuerySet[Link]:
    """Return the study's links, each with the number of people who `joined` by it."""
    links = Link.objects.filter(wave__study=request.study).select_related("wave__study", "event")
    return links.annotate(joined=Count("respondents")).order_by("pk")


def _set_state(request: StaffRequest, wave: Wave, state: Wave.State) -> HttpResponse:
    with refusals_as_messages(request):
        waves.set_state(wave=wave, state=state, by=request.user)
        messages.success(request, f"{wave} is {state.label.lower()}.")
    return redirect("waves", request.study.slug)
