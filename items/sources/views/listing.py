"""The list of sources."""

from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from items import access
from items.models import Item
from items.sources.forms import FilterForm
from items.sources.models import Arrival, Source
from items.topics.models import Topic
from items.topics.naming import topic_named
from studies.access import StaffRequest, staff_page
from studies.models import Study
from studies.pages import page_of

MOST_WORDS = 8


@staff_page(access.READ)
def sources(request: StaffRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    found = _matching(request.study, **form.cleaned_data) if form.is_valid() else None
    rows = Source.objects.none() if found is None else found
    by_name = Prefetch("topics", Topic.objects.order_by("name"))
    page = page_of(request, rows.defer("text").prefetch_related(by_name).order_by("-pk"))
    cited = Item.objects.filter(source__in=[source.pk for source in page])
    counts = dict(cited.values_list("source").annotate(Count("pk")))
    context = {
        "form": form,
        "page": page,
        "rows": [(source, counts.get(source.pk, 0)) for source in page],
        "is_filtered": form.has_changed(),
        "may_curate": access.CURATE.admits(request.roles),
        "unread": request.study.arrivals.aggregate(
            waiting=Count("pk", filter=Q(status=Arrival.Status.WAITING)),
            failed=Count("pk", filter=Q(status=Arrival.Status.FAILED)),
        ),
    }
    return render(request, "items/sources/list.html", context)


def _matching(study: Study, *, q: str, topic: str, lacking: str) -> QuerySet[Source]:
    found = study.sources.all()
    for word in q.split(maxsplit=MOST_WORDS - 1):
        places = ("title", "outlet", "url", "text")
        found = found.filter(Q(*((f"{each}__icontains", word) for each in places), _connector=Q.OR))
    if topic:
        named = topic_named(study, topic)
        found = found.filter(topics=named) if named else found.none()
    if lacking == "date":
        found = found.filter(published_on=None)
    if lacking == "topic":
        found = found.filter(topics=None)
    return found
