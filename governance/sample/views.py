"""Serve the public sample: to anyone once it is published, and to the staff as a preview."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from governance import access
from governance.findings.totals import Record
from governance.public import PublicRequest, reader_for
from governance.releases import visibility
from governance.releases.models import Release
from governance.sample import chart_file, charts, groups, item_page, item_parts, listing, reading
from studies.access import StaffRequest, staff_page
from surveys.language.reader import Reader

_PUBLIC_FRAME = "governance/sample/public.html"
_STAFF_FRAME = "governance/sample/preview.html"


@visibility.release_page("sample")
def sample(request: PublicRequest, release: Release) -> HttpResponse:
    context = listing.context(release, request.reader, request.GET)
    return _page(request, "listing", _PUBLIC_FRAME, context)


@visibility.release_page("sample")
def item(request: PublicRequest, release: Release, token: str) -> HttpResponse:
    record = _record(release, token)
    context = item_page.context(release, record, request.reader, request.GET)
    context["parts"] = item_parts.drawn(request, release, record)
    context["address"] = request.build_absolute_uri(context["own_address"])
    return _page(request, "item", _PUBLIC_FRAME, context)


@visibility.release_page("sample")
def chart(request: PublicRequest, release: Release, token: str) -> HttpResponse:
    return _chart(request, release, token, request.reader)


@staff_page(access.SEE_RELEASES)
def preview(request: StaffRequest, release_id: int) -> HttpResponse:
    release, reader = _previewed(request, release_id)
    return _page(request, "listing", _STAFF_FRAME, listing.context(release, reader, request.GET))


@staff_page(access.SEE_RELEASES)
def preview_item(request: StaffRequest, release_id: int, token: str) -> HttpResponse:
    release, reader = _previewed(request, release_id)
    context = item_page.context(release, _record(release, token), reader, request.GET)
    return _page(request, "item", _STAFF_FRAME, context)


@staff_page(access.SEE_RELEASES)
def preview_chart(request: StaffRequest, release_id: int, token: str) -> HttpResponse:
    release, reader = _previewed(request, release_id)
    return _chart(request, release, token, reader)


def _previewed(request: StaffRequest, release_id: int) -> tuple[Release, Reader]:
    stored = request.study.releases.exclude(status=Release.Status.DECLINED)
    return get_object_or_404(stored, pk=release_id), reader_for(request, request.study)


def _record(release: Release, token: str) -> Record:
    """Find a sampled item. A controlled item is as unknown here as one that never existed."""
    if not (entry := reading.index(release).entries.get(token)):
        raise Http404
    return reading.records(release, [entry])[0]


def _page(request: HttpRequest, name: str, frame: str, context: dict[str, Any]) -> HttpResponse:
    context |= {"frame": frame, "section": "sample"}
    return render(request, f"governance/sample/{name}.html", context)


def _chart(request: HttpRequest, release: Release, token: str, reader: Reader) -> HttpResponse:
    record = _record(release, token)
    asked = request.GET.get("group", "").split(",")[: item_page.LEVELS_AT_ONCE]
    offered = groups.by_token(release)
    chosen = [offered[each] for each in dict.fromkeys(asked) if each in offered]
    drawn = charts.chart(release, record, reader, chosen, waves="waves" in request.GET)
    if not drawn:
        raise Http404
    picture = chart_file.draw(release, record, drawn, site=request.build_absolute_uri("/")[:-1])
    name = f"{release.study.slug}-{release.version}-{token[:80]}.svg"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(picture, content_type="image/svg+xml; charset=utf-8", headers=headers)
