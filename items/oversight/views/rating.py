"""Let editors rate a sample blind.

These pages never show an item's code, status or history, or another's rating.
"""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items import access, passages
from items.oversight import samples
from items.oversight.models import Pick, Rating
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_as_messages


@staff_page(access.REVIEW)
def next_pick(request: StaffRequest) -> HttpResponse:
    if pick := samples.unrated(request.user).filter(sample__study=request.study).first():
        return redirect("rate", request.study.slug, pick.sample.number, pick.position)
    ratings = Rating.objects.filter(editor=request.user, pick__sample__study=request.study)
    return render(request, "items/oversight/rated.html", {"rated": ratings.count()})


@staff_page(access.REVIEW)
def rate(request: StaffRequest, number: int, position: int) -> HttpResponse:
    own = Pick.objects.filter(sample__study=request.study, sample__editors=request.user)
    picks = own.select_related("sample", "revision__item__topic", "revision__item__source")
    pick = get_object_or_404(picks, sample__number=number, position=position)
    if request.method == "POST":
        with refusals_as_messages(request):
            samples.rate(pick=pick, verdict=request.POST.get("verdict", ""), by=request.user)
            said = pick.ratings.get(editor=request.user).get_verdict_display()
            address = reverse("rate-undo", args=[request.study.slug, number, position])
            undo.done(request, f"You rated item {position}: {said.lower()}.", undo=address)
        return redirect("rate-next", request.study.slug)
    left = samples.unrated(request.user).filter(sample=pick.sample).count()
    if not left:
        return redirect("rate-next", request.study.slug)
    item = pick.revision.item
    context = {
        "pick": pick,
        "revision": pick.revision,
        "kind": item.rules,
        "topic": item.topic,
        "twin": item.twin.revision if item.twin else None,
        "source": item.source,
        "excerpt": item.source and passages.excerpt(pick.revision.passage, item.source.text),
        "done": pick.sample.size - left,
        "is_last": left == 1,
        "own": pick.ratings.filter(editor=request.user).first(),
        "verdicts": Rating.Verdict.choices,
    }
    return render(request, "items/oversight/rate.html", context)


@staff_page(access.REVIEW)
@require_POST
def unrate(request: StaffRequest, number: int, position: int) -> HttpResponse:
    own = Pick.objects.filter(sample__study=request.study, sample__editors=request.user)
    pick = get_object_or_404(own, sample__number=number, position=position)
    with undo.reported(request, f"Rate item {position} again."):
        samples.unrate(pick=pick, by=request.user)
    return redirect("rate-next", request.study.slug)
