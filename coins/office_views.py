"""Serve the books, and the lead's pages for rules, rewards and stock."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from coins import access, rules
from coins.books import books_of
from coins.forms import RewardForm, RulesForm, VenueForm
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import refusals_as_messages, refusals_on, written_file


@staff_page(access.READ_BOOKS)
def books(request: StaffRequest) -> HttpResponse:
    context = {"books": books_of(request.study), "scheme": rules.scheme_of(request.study)}
    return render(request, "coins/books.html", context)


@staff_page(access.READ_BOOKS)
def download(request: StaffRequest, table: str) -> FileResponse:
    from coins.export import export  # pandas stays out of the web process until now

    if table not in ("books", "ledger"):
        raise Http404
    return written_file(
        f"{table}.csv",
        lambda to: export(study=request.study, table=table, path=to, by=request.user),
    )


@staff_page(access.SET_RULES)
def settings(request: StaffRequest) -> HttpResponse:
    study, by, posted = request.study, request.user, request.POST
    scheme = rules.scheme_of(study)
    rules_form = RulesForm(posted if "cap" in posted else None, instance=rules.scheme_of(study))
    named = {reward.name: reward for reward in study.rewards.all()}
    changed = named.get(posted.get("name", ""))
    reward_forms = {
        reward: RewardForm(
            posted if "price" in posted and reward == changed else None,
            currency=scheme.currency,
            reward=reward,
        )
        for reward in (*named.values(), None)
    }
    for form, save in ((rules_form, rules.set_rules), (reward_forms[changed], rules.set_reward)):
        if form.is_valid():
            with refusals_on(form):
                save(study=study, by=by, **form.cleaned_data)
                messages.success(request, "Saved.")
                return redirect("coin-rules", study.slug)
    venues = list(study.venues.select_related("event").prefetch_related("stock__reward"))
    context = {
        "scheme": scheme,
        "rules_form": rules_form,
        "reward_form": reward_forms.pop(None),
        "rewards": reward_forms.items(),
        "venues": venues,
        "has_standing_desk": any(venue.event is None for venue in venues),
        "events_without_desk": study.events.filter(venue=None),
    }
    return render(request, "coins/rules.html", context)


@staff_page(access.SET_RULES)
@require_POST
def set_state(request: StaffRequest) -> HttpResponse:
    """Start the coins, or close the desks for good."""
    with refusals_as_messages(request):
        if "start" in request.POST:
            rules.start(study=request.study, by=request.user)
        elif "confirm" in request.POST:
            rules.close(study=request.study, by=request.user)
        else:
            raise Refused("Tick the box to confirm that the desks close for good.")
    return redirect("coin-rules", request.study.slug)


@staff_page(access.SET_RULES)
@require_POST
def remove_reward(request: StaffRequest, reward_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        for reward in request.study.rewards.filter(pk=reward_id):
            rules.remove_reward(reward=reward, by=request.user)
    return redirect("coin-rules", request.study.slug)


@staff_page(access.SET_RULES)
@require_POST
def open_venue(request: StaffRequest, event_id: int | None = None) -> HttpResponse:
    event = None if event_id is None else get_object_or_404(request.study.events, pk=event_id)
    opened = rules.open_venue(study=request.study, event=event, by=request.user)
    return redirect("venue", request.study.slug, opened.pk)


@staff_page(access.SET_RULES)
def venue(request: StaffRequest, venue_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.venues, pk=venue_id)
    currency = rules.scheme_of(request.study).currency
    form = VenueForm(request.POST or None, venue=found, currency=currency)
    if form.is_valid():
        with refusals_on(form):
            rules.equip(venue=found, supplied=form.supplied(), by=request.user, **form.limits())
            messages.success(request, f"Saved {found}.")
            return redirect("coin-rules", request.study.slug)
    return render(request, "coins/venue.html", {"venue": found, "form": form})
