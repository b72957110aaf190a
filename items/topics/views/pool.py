"""Serve the pool as a whole: its list, adding to it, its quotas and its coverage."""

from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render

from items import access
from items.topics import counts, coverage, forms
from items.topics.models import Topic
from items.topics.names import categories_of
from items.topics.pool import add_topics
from items.topics.quotas import spread
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_on

PREVIEW = 8


@staff_page(access.READ)
def topics(request: StaffRequest) -> HttpResponse:
    form = forms.TopicFilter(request.GET, study=request.study)
    form.is_valid()
    chosen = {name: value for name, value in form.cleaned_data.items() if value}
    is_filtered = bool(chosen or form.errors)
    if chosen.get("pool") == forms.NO_POOL:
        chosen["pool"] = ""
    words = chosen.pop("q", "")
    found = request.study.topics.filter(**chosen)
    if words:
        found = found.filter(Q(name__icontains=words) | Q(category__icontains=words))
    context = {
        "form": form,
        "page": page_of(request, counts.counted(found).order_by(Lower("name"))),
        "is_filtered": is_filtered,
        "enough": coverage.ENOUGH_SOURCES,
        "may_curate": access.CURATE.admits(request.roles),
        "may_set_quotas": access.SET_QUOTAS.admits(request.roles),
    }
    return render(request, "items/topics/list.html", context)


@staff_page(access.CURATE)
def add(request: StaffRequest) -> HttpResponse:
    form = forms.AddForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            added = add_topics(
                study=request.study,
                topics=form.topics(),
                overwrite=form.cleaned_data["overwrite"],
                by=request.user,
            )
            messages.success(request, str(added))
            return redirect("topics", request.study.slug)
    context = {"form": form, "categories": categories_of(request.study)}
    return render(request, "items/topics/add.html", context)


@staff_page(access.SET_QUOTAS)
def quotas(request: StaffRequest) -> HttpResponse:
    form = forms.SpreadForm(request.POST or None, study=request.study)
    if form.is_valid():
        with refusals_on(form):
            shared = spread(study=request.study, by=request.user, **form.cleaned_data)
            messages.success(request, str(shared))
            return redirect("topic-quotas", request.study.slug)
    totals = request.study.topics.values("pool").annotate(
        topics=Count("pk"), unset=Count("pk", filter=Q(quota=None)), wanted=Sum("quota", default=0)
    )
    labels = dict(Topic.Pool.choices)
    pools = [(labels.get(row["pool"], "No pool"), row) for row in totals.order_by("-pool")]
    return render(request, "items/topics/quotas.html", {"form": form, "pools": pools})


@staff_page(access.READ)
def gaps(request: StaffRequest) -> HttpResponse:
    """Show the start of each list of gaps, or with `?all=NAME` the whole of one."""
    found = coverage.gaps(request.study)
    for gap in found:
        if gap.name == request.GET.get("all"):
            page = page_of(request, gap.rows)
            return render(request, "items/topics/gap.html", {"gap": gap, "page": page})
    lists = [(gap, gap.rows.count(), list(gap.rows[:PREVIEW])) for gap in found]
    context = {
        "lists": lists,
        "is_covered": not any(count for _, count, _ in lists),
        "has_topics": request.study.topics.exists(),
    }
    return render(request, "items/topics/coverage.html", context)
