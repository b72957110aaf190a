"""Serve the page of near-duplicates, and its buttons."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items import access
from items.models import Item
from items.review import steps
from items.review.models import Step
from items.similar import decisions, methods, tasks
from items.similar.models import Method, Pair
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import page_of, refusals_as_messages


@staff_page(access.READ)
def pairs(request: StaffRequest) -> HttpResponse:
    study = request.study
    undecided = Pair.objects.filter(study=study).undecided().order_by("-likeness", "pk")
    if code := request.GET.get("item", "").replace("\0", ""):
        revisions = study.items.filter(code=code).values("current_revision")
        undecided = undecided.filter(earlier__in=revisions) | undecided.filter(later__in=revisions)
    page = page_of(
        request, undecided.prefetch_related("earlier__item__topic", "later__item__topic")
    )
    shown = {side.item for pair in page for side in pair.sides}
    jobs = study.jobs.filter(kind__in=[tasks.search.name, tasks.download.name])
    best = methods.best_for(study)
    used = study.vectors.values_list("method", flat=True).first()
    context = {
        "page": page,
        "code": code,
        "rejectable": {
            item.pk for item in shown if decisions.may_reject(item, request.user, request.roles)
        },
        "job": jobs.order_by("pk").last(),
        "used": used,
        "is_outdone": used != best,
        "lacks_model": best == Method.SPELLING and methods.model_suits(study),
        "may_decide": access.WRITE.admits(request.roles),
        "is_lead": access.OVERSEE.admits(request.roles),
    }
    return render(request, "items/similar/pairs.html", context)


@staff_page(access.WRITE)
@require_POST
def decide(request: StaffRequest, pair_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        # A search deletes the pairs that have lapsed, so a missing one is no broken link.
        pair = request.study.similar_pairs.filter(pk=pair_id).first()
        if pair is None:
            raise Refused(decisions.DECIDED)
        side = {"earlier": pair.earlier, "later": pair.later}.get(request.POST.get("reject", ""))
        if side is None:
            decisions.keep_both(pair=pair, by=request.user)
            address = reverse("similar-undo", args=[request.study.slug, pair.pk])
            undo.done(request, f"Kept both {pair}.", undo=address)
        else:
            item = decisions.reject_one(pair=pair, revision=side, by=request.user)
            disputed = f"A colleague had approved {item}, so the lead will decide."
            is_rejected = item.status == Item.Status.REJECTED
            step = steps.latest(item, request.user)
            is_own = step and step.action == Step.Action.REJECT
            address = (
                reverse("step-undo", args=[request.study.slug, step.pk]) if step and is_own else ""
            )
            undo.done(request, f"Rejected {item}." if is_rejected else disputed, undo=address)
    place = {name: request.GET[name] for name in ("item", "page") if name in request.GET}
    return redirect(reverse("similar", args=[request.study.slug], query=place))


@staff_page(access.WRITE)
@require_POST
def undo_keeping(request: StaffRequest, pair_id: int) -> HttpResponse:
    with undo.reported(request, "The pair waits for a decision again."):
        if (pair := request.study.similar_pairs.filter(pk=pair_id).first()) is None:
            raise Refused(decisions.DECIDED)
        decisions.undo_keeping(pair=pair, by=request.user)
    return undo.back(request, otherwise=reverse("similar", args=[request.study.slug]))


@staff_page(access.WRITE)
@require_POST
def search(request: StaffRequest) -> HttpResponse:
    return redirect(tasks.queue_search(study=request.study, by=request.user))


@staff_page(access.OVERSEE)
@require_POST
def get_model(request: StaffRequest) -> HttpResponse:
    with refusals_as_messages(request):
        return redirect(tasks.get_model(study=request.study, by=request.user))
    return redirect("similar", request.study.slug)
