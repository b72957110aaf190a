"""Serve the list of sources, one source's page, and what can be changed there."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Prefetch, Q, QuerySet
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from items import access
from items.models import Item
from items.sources import services
from items.sources.forms import FactsForm, FilterForm, TopicForm
from items.sources.models import Arrival, Source
from items.topics.models import Topic
from items.topics.names import topic_named, topics_named
from studies.access import StaffRequest, staff_page
from studies.models import Study
from studies.pages import page_of, refusals_as_messages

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


@staff_page(access.READ)
def source(request: StaffRequest, pk: int) -> HttpResponse:
    return _show(request, get_object_or_404(request.study.sources, pk=pk))


@staff_page(access.CURATE)
@require_POST
def correct(request: StaffRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.study.sources, pk=pk)
    form = FactsForm(request.POST)
    if not form.is_valid():
        return _show(request, found, facts_form=form)
    services.correct(source=found, **form.cleaned_data, by=request.user)
    messages.success(request, "Saved.")
    return redirect(found)


@staff_page(access.CURATE)
@require_POST
def add_topic(request: StaffRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.study.sources, pk=pk)
    form = TopicForm(request.POST)
    if not form.is_valid():
        return _show(request, found, topic_form=form)
    with refusals_as_messages(request), transaction.atomic():
        topics = topics_named(request.study, [" ".join(form.cleaned_data["topic"].split())])
        services.add_topics(source=found, topics=topics.values(), by=request.user)
    return redirect(found)


@staff_page(access.CURATE)
@require_POST
def remove_topic(request: StaffRequest, pk: int, topic_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.sources, pk=pk)
    topic = get_object_or_404(request.study.topics, pk=topic_id)
    services.remove_topic(source=found, topic=topic, by=request.user)
    return redirect(found)


@staff_page(access.CURATE)
@require_POST
def remove(request: StaffRequest, pk: int) -> HttpResponse:
    if found := request.study.sources.filter(pk=pk).first():
        with refusals_as_messages(request):
            services.remove_source(source=found, by=request.user)
            messages.success(request, f"Removed “{found}”.")
    return redirect(found) if found and found.pk else redirect("sources", request.study.slug)


def _show(
    request: StaffRequest,
    found: Source,
    facts_form: FactsForm | None = None,
    topic_form: TopicForm | None = None,
) -> HttpResponse:
    context = {
        "source": found,
        "topics": found.topics.order_by("name"),
        "page": page_of(request, found.items.select_related("current_revision").order_by("pk")),
        "facts_form": facts_form or FactsForm(initial=model_to_dict(found, FactsForm.base_fields)),
        "topic_form": topic_form or TopicForm(),
        "may_curate": access.CURATE.admits(request.roles),
        "may_draft": access.ASK_MODELS.admits(request.roles),
    }
    return render(request, "items/sources/source.html", context)
