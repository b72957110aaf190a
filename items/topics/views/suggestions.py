"""Show the keywords that the sources suggest, and take decisions on them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items import access
from items.topics import suggestions
from items.topics.models import Suggestion
from items.topics.tasks import suggest_keywords
from studies.access import StaffRequest, staff_page
from studies.models import Job
from studies.pages import page_of, refusals_as_messages


@staff_page(access.CURATE)
def show(request: StaffRequest) -> HttpResponse:
    study = request.study
    if request.method == "POST":
        return redirect(suggest_keywords.start(study=study, by=request.user))
    shows_dismissed = "dismissed" in request.GET
    dismissed = study.suggestions.filter(status=Suggestion.Status.DISMISSED)
    rows = dismissed if shows_dismissed else study.suggestions.filter(status=Suggestion.Status.OPEN)
    page = page_of(request, rows.order_by("-score", "key"))
    examples = study.sources.defer("text").in_bulk([each.source_ids[0] for each in page])
    searches = study.jobs.filter(kind=suggest_keywords.name).order_by("pk")
    done = searches.filter(status=Job.Status.DONE).last()
    unread = study.sources.filter(created_at__gt=done.created_at) if done else study.sources
    context = {
        "page": page,
        "rows": [(each, examples.get(each.source_ids[0])) for each in page],
        "shows_dismissed": shows_dismissed,
        "dismissed": dismissed.count(),
        "running": searches.filter(status__in=Job.ACTIVE).last(),
        "has_searched": done is not None,
        "unread": unread.count(),
    }
    return render(request, "items/topics/suggestions.html", context)


@staff_page(access.CURATE)
@require_POST
def decide(request: StaffRequest, pk: int) -> HttpResponse:
    suggestion = request.study.suggestions.filter(pk=pk).first()
    choice = request.POST.get("choice", "")
    with refusals_as_messages(request):
        if suggestion is None:
            messages.info(request, "A newer search no longer suggests that phrase.")
        elif choice in ("dismiss", "restore"):
            is_dismissed = choice == "dismiss"
            suggestions.dismiss(suggestion=suggestion, is_dismissed=is_dismissed, by=request.user)
            messages.success(
                request, f"{'Dismissed' if is_dismissed else 'Restored'} {suggestion}."
            )
        else:
            topic = suggestions.accept(suggestion=suggestion, pool=choice, by=request.user)
            messages.success(request, f"{topic} is now a topic, with its sources filed under it.")
    here = reverse("topic-suggestions", args=[request.study.slug])
    return redirect(f"{here}?{request.GET.urlencode()}" if request.GET else here)
