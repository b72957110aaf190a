"""The covenant as anyone may read it."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from governance.covenant.comparing import differences
from governance.covenant.models import Policy
from governance.covenant.terms import Terms
from governance.public import PublicRequest, public_page
from surveys.setup import addresses


@public_page
def show(request: PublicRequest, version: int | None = None) -> HttpResponse:
    versions = {each.version: each for each in request.benchmark.covenants.order_by("-version")}
    latest = versions[max(versions)]
    shown = latest if version is None else versions.get(version)
    if shown is None:
        raise Http404
    before = versions.get(shown.version - 1)
    context = {
        "section": "covenant",
        "shown": shown,
        "latest": latest,
        "versions": versions.values(),
        "differences": differences(Terms.of(before), Terms.of(shown)) if before else None,
        "address": addresses.site_of(request) + shown.get_absolute_url(),
        "policy": Policy.of(request.benchmark),
    }
    return render(request, "governance/covenant/public.html", context)


@public_page
def download(request: PublicRequest, version: int) -> HttpResponse:
    covenant = get_object_or_404(request.benchmark.covenants, version=version)
    return HttpResponse(
        covenant.as_text(),
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, covenant.file_name)},
    )
