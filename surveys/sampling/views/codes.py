"""Serve a link's single-use codes."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.pages import refusals_as_messages
from studies.site_address import is_loopback, site_of
from surveys import access
from surveys.language import voice
from surveys.models import Link
from surveys.sampling import codes
from surveys.sampling.forms import CodesForm, VoidCodesForm


@staff_page(access.MANAGE_LINKS)
def show(request: StaffRequest, pk: int) -> HttpResponse:
    link = _find(request, pk)
    form = CodesForm(request.POST or None)
    if link.needs_ticket:
        del form.fields["require"]
    if form.is_valid():
        said = form.cleaned_data
        with refusals_as_messages(request):
            issued = codes.issue(link=link, size=said["size"], nonce=said["nonce"], by=request.user)
            if said.get("require"):
                codes.require(link=link, needed=True, by=request.user)
            return _sheet(request, link, issued, as_slips=said["layout"] == "slips")
        return _back(link)
    context = {
        "link": link,
        "form": form,
        "sets": list(link.code_sets.select_related("issued_by").order_by("-pk")),
        "unspent": link.tickets.count(),
        "may_draw": access.DRAW_SAMPLE.admits(request.roles),
        "is_local": is_loopback(site_of(request)),
    }
    return render(request, "surveys/sampling/codes.html", context)


@staff_page(access.MANAGE_LINKS)
@require_POST
def require(request: StaffRequest, pk: int, needed: bool) -> HttpResponse:
    link = _find(request, pk)
    with refusals_as_messages(request):
        codes.require(link=link, needed=needed, by=request.user)
    return _back(link)


@staff_page(access.MANAGE_LINKS)
@require_POST
def void(request: StaffRequest, pk: int) -> HttpResponse:
    link, form = _find(request, pk), VoidCodesForm(request.POST)
    if form.is_valid():
        with refusals_as_messages(request):
            codes.void(link=link, sets_seen=form.cleaned_data["sets_seen"], by=request.user)
            messages.success(request, "The unspent codes are void.")
    return _back(link)


def _sheet(request: StaffRequest, link: Link, issued: list[str], *, as_slips: bool) -> HttpResponse:
    from studies.qr import qr_code

    address = site_of(request) + link.get_absolute_url()
    rows = [(code, f"{address}?ticket={code}") for code in issued]
    context = {
        "link": link,
        "address": address,
        "rows": rows,
        "slips": as_slips and [(code, qr_code(url, label=url)) for code, url in rows],
        "say": voice.voice_of(request.study, request.study.language).say,
    }
    return render(request, "surveys/sampling/sheet.html", context)


def _find(request: StaffRequest, pk: int) -> Link:
    links = Link.objects.select_related("wave__study__survey", "draw")
    return get_object_or_404(links, pk=pk, wave__study=request.study)


def _back(link: Link) -> HttpResponse:
    return redirect("link-codes", link.study.slug, link.pk)
