"""Serve the four ways to add sources."""

from collections.abc import Sequence
from pathlib import Path

from django.contrib import messages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import redirect, render

from items import access
from items.sources.forms import AddForm, FilesForm, PasteForm, TableForm, UrlForm
from items.sources.models import Arrival
from items.sources.queue import Offer, queue
from items.sources.services import add_source
from items.sources.text import opening_of
from items.topics.names import topics_named
from studies.access import StaffRequest, staff_page
from studies.models import Job
from studies.pages import refusals_on

WAYS = {
    "sources-paste": "Paste text",
    "sources-upload": "Upload files",
    "sources-fetch": "Fetch a URL",
    "sources-import": "Import a table",
    "outlets": "Many, from an outlet",
}


@staff_page(access.CURATE)
def paste(request: StaffRequest) -> HttpResponse:
    form = PasteForm(request.POST or None, initial={"topic": request.GET.get("topic")})
    if form.is_valid():
        text = form.cleaned_data["text"]
        with refusals_on(form), transaction.atomic():
            source, is_new = add_source(
                study=request.study,
                title=form.cleaned_data["title"] or opening_of(text),
                text=text,
                url=form.cleaned_data["url"],
                topics=topics_named(request.study, form.topic_names()).values(),
                by=request.user,
                **form.facts(),
            )
            messages.success(request, "Added." if is_new else "The study already has this text.")
            return redirect(source)
    return _show(request, "paste", form)


@staff_page(access.CURATE)
def upload(request: StaffRequest) -> HttpResponse:
    initial = {"topic": request.GET.get("topic")}
    form = FilesForm(request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        offers = [_offer(Arrival.Kind.FILE, file) for file in form.cleaned_data["uploads"]]
        with refusals_on(form):
            return redirect(_queue(request, form, offers))
    return _show(request, "upload", form)


@staff_page(access.CURATE)
def fetch(request: StaffRequest) -> HttpResponse:
    form = UrlForm(request.POST or None, initial={"topic": request.GET.get("topic")})
    if form.is_valid():
        with refusals_on(form):
            return redirect(_queue(request, form, [Offer.of_url(form.cleaned_data["url"])]))
    return _show(request, "fetch", form)


@staff_page(access.CURATE)
def import_table(request: StaffRequest) -> HttpResponse:
    form = TableForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        offer = _offer(Arrival.Kind.TABLE, form.cleaned_data["table"])
        with refusals_on(form):
            return redirect(queue(study=request.study, offers=[offer], by=request.user))
    return _show(request, "import", form)


def _offer(kind: Arrival.Kind, file: TemporaryUploadedFile) -> Offer:
    return Offer.of_upload(kind, str(file.name), Path(file.temporary_file_path()))


def _queue(request: StaffRequest, form: AddForm, offers: Sequence[Offer]) -> Job:
    return queue(
        study=request.study,
        offers=offers,
        topics=list(topics_named(request.study, form.topic_names()).values()),
        title=form.cleaned_data.get("title", ""),
        by=request.user,
        **form.facts(),
    )


def _show(request: StaffRequest, way: str, form: Form) -> HttpResponse:
    return render(request, f"items/sources/{way}.html", {"form": form, "ways": WAYS})
