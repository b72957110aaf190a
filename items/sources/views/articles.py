"""Serve the articles that outlets list, and the decisions on many of them at once."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, F, Max, Prefetch, QuerySet
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items import access
from items.sources.models import Article, ArticleDecision, TopicMatch, has_topic
from items.sources.outlets import decisions, matches
from items.sources.outlets.forms import ArticleFilter, BulkForm
from items.sources.outlets.reasons import row_for
from items.sources.tasks import match_articles
from items.sources.views.outlets import fetching_in
from items.topics.counts import source_count
from items.topics.names import topics_named
from studies import undo as undoing
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import page_of, refusals_as_messages

MOST_TOPICS_SHOWN = 100


@staff_page(access.CURATE)
def articles(request: StaffRequest) -> HttpResponse:
    study, form = request.study, ArticleFilter(request.study, request.GET)
    newest = study.articles.aggregate(pk=Max("pk"))["pk"] or 0
    reasons = Prefetch("matches", TopicMatch.objects.select_related("topic").order_by("pk"))
    found = form.articles().filter(pk__lte=newest).select_related("arrival")
    latest_first = found.order_by(F("dated_on").desc(nulls_last=True), "pk")
    page = page_of(request, latest_first.prefetch_related(reasons))
    wider = form.whatever_topic()
    shown = wider.filter(status=form.shown_status)
    counts = dict(wider.values_list("status").annotate(Count("pk")))
    tally = (
        TopicMatch.objects.filter(article__in=shown).values_list("topic").annotate(n=Count("pk"))
    )
    commonest = dict(tally.order_by("-n", "topic")[:MOST_TOPICS_SHOWN])
    topics = study.topics.filter(pk__in=commonest).annotate(source_count=source_count())
    names = matches.topic_names(study)
    outlets = list(study.outlets.select_related("job"))
    context = {
        "form": form,
        "page": page,
        "rows": [row_for(article) for article in page],
        "newest": newest,
        "outlet": next(
            (each for each in outlets if each.pk == form.cleaned_data.get("outlet")), None
        ),
        "outlets": outlets,
        "statuses": [
            (value, label, counts.get(value, 0)) for value, label in Article.Status.choices
        ],
        "topics": sorted(
            ((topic, commonest[topic.pk]) for topic in topics),
            key=lambda each: (-each[1], each[0].name),
        ),
        "matched": (matched := shown.filter(has_topic()).count()),
        "unmatched": counts.get(form.shown_status, 0) - matched,
        "has_topics": bool(names),
        "is_stale": bool({each.topics_digest for each in outlets} - {matches.digest_of(names)}),
        "fetching": fetching_in(study),
    }
    return render(request, "items/sources/articles.html", context)


@staff_page(access.CURATE)
@require_POST
def decide(request: StaffRequest) -> HttpResponse:
    """Act on the ticked articles, or on all that pass the filters in the address."""
    study, form = request.study, BulkForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()
    asked = form.cleaned_data
    with refusals_as_messages(request):
        if asked["scope"] == "all":
            chosen = ArticleFilter(study, request.GET).articles().filter(pk__lte=asked["newest"])
        elif asked["ticked"]:
            chosen = study.articles.filter(pk__in=asked["ticked"])
        else:
            raise Refused("Tick some articles first, or choose all that match.")
        if asked["action"] == "put-back":
            done = decisions.put_back(study=study, articles=chosen, by=request.user)
            messages.success(request, str(done))
        else:
            decision = _decide(request, asked["action"], chosen, asked["new_topic"])
            address = reverse("articles-undo", args=[study.slug, decision.pk])
            undoing.done(request, str(decision), undo=address)
    return redirect(f"{reverse('articles', args=[study.slug])}?{request.GET.urlencode()}")


@transaction.atomic
def _decide(
    request: StaffRequest, action: str, chosen: QuerySet[Article], topic_name: str
) -> ArticleDecision:
    study, by = request.study, request.user
    if action == "accept":
        return decisions.accept(study=study, articles=chosen, by=by)
    if action == "dismiss":
        return decisions.dismiss(study=study, articles=chosen, by=by)
    if not (name := " ".join(topic_name.split())):
        raise Refused("Type the topic that they should have.")
    topic = topics_named(study, [name])[name]
    return decisions.set_topic(study=study, articles=chosen, topic=topic, by=by)


@staff_page(access.CURATE)
@require_POST
def undo(request: StaffRequest, pk: int) -> HttpResponse:
    decision = get_object_or_404(request.study.article_decisions, pk=pk)
    with refusals_as_messages(request):
        messages.success(request, decisions.undo(decision=decision, by=request.user))
    return undoing.back(request, otherwise=reverse("articles", args=[request.study.slug]))


@staff_page(access.CURATE)
@require_POST
def match(request: StaffRequest) -> HttpResponse:
    return redirect(match_articles.start(study=request.study, by=request.user))
