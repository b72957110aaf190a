"""Serve one link's page, the forms on it, and its poster."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from items.translations.languages import LANGUAGES
from studies import site_address
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_on
from studies.qr import qr_code
from studies.site_address import site_of
from surveys import access
from surveys.models import Link
from surveys.setup import links, posters, stale_forms
from surveys.setup.forms.fieldwork import ExclusionForm, LinkForm, NewLinkForm, PosterForm
from surveys.setup.views.waves import counted_links


@staff_page(access.MANAGE_LINKS)
def add(request: StaffRequest) -> HttpResponse:
    form = NewLinkForm(request.POST or None, study=request.study, initial=request.GET.dict())
    if form.is_valid():
        with refusals_on(form):
            wave, slug = form.cleaned_data["wave"], form.cleaned_data["slug"]
            link = links.add_link(wave=wave, slug=slug, terms=form.terms, by=request.user)
            return _done(request, link, "Added the link.")
    context = {"form": form, "title": "Add a link", "action": "Add the link"}
    return render(request, "surveys/setup/fieldwork_form.html", context)


@staff_page(access.SEE_SURVEY)
def show(request: StaffRequest, pk: int) -> HttpResponse:
    return _page(request, _link(request, pk))


@staff_page(access.MANAGE_LINKS)
@require_POST
def edit(request: StaffRequest, pk: int) -> HttpResponse:
    link, form = _link(request, pk), LinkForm(request.POST, study=request.study)
    if form.is_valid():
        with form.saving():
            seen = form.cleaned_data["seen"]
            links.edit_link(link=link, terms=form.terms, seen=seen, by=request.user)
            return _done(request, link, "Saved.")
    return _page(request, link, form=form)


@staff_page(access.MANAGE_LINKS)
@require_POST
def pause(request: StaffRequest, pk: int, is_paused: bool) -> HttpResponse:
    link = _link(request, pk)
    links.set_paused(link=link, is_paused=is_paused, by=request.user)
    paused = "Paused. People can finish the block in hand, but start no other."
    return _done(request, link, paused if is_paused else "The link is no longer paused.")


@staff_page(access.EXCLUDE)
@require_POST
def exclude(request: StaffRequest, pk: int, is_excluded: bool) -> HttpResponse:
    link, form = _link(request, pk), ExclusionForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            links.set_excluded(
                link=link, is_excluded=is_excluded, by=request.user, **form.cleaned_data
            )
            return _done(request, link, "Saved. It applies from the next export or weighting.")
    return _page(request, link, exclusion_form=form)


@staff_page(access.SEE_SURVEY)
def poster(request: StaffRequest, pk: int) -> HttpResponse:
    return _poster(request, _link(request, pk))


@staff_page(access.MANAGE_LINKS)
@require_POST
def reword(request: StaffRequest, pk: int) -> HttpResponse:
    link = _link(request, pk)
    forms = _poster_forms(posters.words_of(link), request.POST)
    if all(form.is_valid() for form in forms):
        with refusals_on(forms[0]):
            words = {form.language.code: posters.Words(**form.cleaned_data) for form in forms}
            posters.reword(link=link, words=words, by=request.user)
            messages.success(request, "Saved the poster.")
            return redirect("link-poster", request.study.slug, link.pk)
    return _poster(request, link, forms)


def _link(request: StaffRequest, pk: int) -> Link:
    return get_object_or_404(counted_links(request), pk=pk)


def _done(request: StaffRequest, link: Link, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("link", request.study.slug, link.pk)


def _about(request: StaffRequest, link: Link) -> dict[str, Any]:
    address = site_of(request) + link.get_absolute_url()
    return {
        "link": link,
        "address": address,
        "qr": qr_code(address, label=f"QR code for {address}"),
        "is_loopback": site_address.is_loopback(address),
        "may_manage": access.MANAGE_LINKS.admits(request.roles),
    }


def _page(request: StaffRequest, link: Link, **bound: BaseForm) -> HttpResponse:
    terms = links.Terms.of(link)
    shown = asdict(terms) | {"name": str(link), "seen": stale_forms.fingerprint(terms)}
    context = _about(request, link) | {
        "unspent": link.tickets.count(),
        "form": LinkForm(study=request.study, initial=shown),
        "exclusion_form": ExclusionForm(),
        "may_exclude": access.EXCLUDE.admits(request.roles),
    }
    return render(request, "surveys/setup/link.html", context | bound)


def _poster_forms(words: dict[str, posters.Words], data: Any = None) -> list[PosterForm]:
    return [PosterForm(data, code=code, words=each) for code, each in words.items()]


def _poster(
    request: StaffRequest, link: Link, forms: list[PosterForm] | None = None
) -> HttpResponse:
    words = posters.words_of(link)
    printed = posters.printed(words)
    context = _about(request, link) | {
        "printed": [(LANGUAGES[code], each) for code, each in printed.items()],
        "is_wordy": posters.is_wordy(link, printed),
        "forms": forms or _poster_forms(words),
        "most_languages": posters.MOST_LANGUAGES,
    }
    return render(request, "surveys/setup/poster.html", context)
