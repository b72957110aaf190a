"""Serve a run's public report as a page of the site."""

import re

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string

from governance.releases.models import Release
from scoring.leaderboard import places
from scoring.report import by_group
from scoring.report.shortening import shortened
from scoring.runs.models import PUBLIC_REPORT, Run
from studies.pages import STANDALONE

MOST_BYTES = 99_000
# The words in which earlier versions stored a report, with today's.
_REWORDED = {
    "<h2>Whom it speaks for</h2>": f"<h2>{by_group.HEADING}</h2><p>{by_group.WARNING}</p>",
    ">It speaks best for": f">{by_group.CLOSEST}",
}


def response(release: Release, number: int) -> HttpResponse:
    """Return a published run's report. A replaced run's address leads to the one in its place."""
    run = get_object_or_404(release.scoring_runs.defer("summary", "orientations"), number=number)
    if run.is_published:
        return as_page(run)
    if run.exit == Run.Exit.REPLACED and (holder := places.holder(run, release)):
        return redirect("public-report", release.study.slug, release.version, holder.number)
    raise Http404


def as_page(run: Run) -> HttpResponse:
    """Return the stored report, with links back to the site and within a page's size."""
    page = (run.folder / PUBLIC_REPORT).read_text("utf-8")
    for stored, present in _REWORDED.items():
        page = page.replace(stored, present)
    context = {"study": run.study, "release": run.release}
    links = render_to_string("scoring/leaderboard/report_links.html", context)
    page = re.sub(r'<p class="logo">civiq</p>', lambda _: links, page, count=1)
    return HttpResponse(shortened(page, MOST_BYTES), headers=STANDALONE)
