"""Serve one topic's page, and the forms on it."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, F
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from items import access
from items.models import Item
from items.topics import counts, coverage, forms, pool, quotas
from items.topics.coverage import unvetted_themes
from items.topics.models import Topic
from items.topics.names import categories_of
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_as_messages, refusals_on


@staff_page(access.READ)
def show(request: StaffRequest, pk: int) -> HttpResponse:
    return _page(request, _topic(request, pk))


@staff_page(access.CURATE)
@require_POST
def edit(request: StaffRequest, pk: int) -> HttpResponse:
    topic, form = _topic(request, pk), forms.EditForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            saved = pool.edit_topic(topic=topic, by=request.user, **form.cleaned_data)
            is_voided = topic.vetted_by and saved.is_theme and not saved.vetted_by
            messages.success(request, "Saved. It needs vetting again." if is_voided else "Saved.")
            return redirect(topic)
    return _page(request, topic, edit_form=form)


@staff_page(access.SET_QUOTAS)
@require_POST
def set_quota(request: StaffRequest, pk: int) -> HttpResponse:
    topic, form = _topic(request, pk), forms.QuotaForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            quotas.set_quota(topic=topic, by=request.user, **form.cleaned_data)
            messages.success(request, "Saved the quota.")
            return redirect(topic)
    return _page(request, topic, quota_form=form)


@staff_page(access.VET)
@require_POST
def vet(request: StaffRequest, pk: int) -> HttpResponse:
    topic, name = _topic(request, pk), request.POST.get("name", "")
    with refusals_as_messages(request):
        pool.vet(topic=topic, name=name, is_vetted="withdraw" not in request.POST, by=request.user)
    return redirect(topic)


@staff_page(access.CURATE)
@require_POST
def merge(request: StaffRequest, pk: int) -> HttpResponse:
    topic = counts.counted(request.study.topics.filter(pk=pk)).first()
    if topic is None:
        return _already_gone(request)
    form = forms.MergeForm(request.POST, topic=topic)
    if form.is_valid():
        with refusals_on(form):
            into = pool.merge(topic=topic, by=request.user, **form.cleaned_data)
            messages.success(request, f"Merged {topic} into this topic.")
            return redirect(into)
    return _page(request, topic, merge_form=form)


@staff_page(access.CURATE)
@require_POST
def remove(request: StaffRequest, pk: int) -> HttpResponse:
    topic = request.study.topics.filter(pk=pk).first()
    if topic is None:
        return _already_gone(request)
    with refusals_as_messages(request):
        pool.remove(topic=topic, by=request.user)
        messages.success(request, f"Removed {topic}.")
        return redirect("topics", request.study.slug)
    return redirect(topic)


def _topic(request: StaffRequest, pk: int) -> Topic:
    return get_object_or_404(
        counts.counted(request.study.topics.select_related("vetted_by")), pk=pk
    )


def _already_gone(request: StaffRequest) -> HttpResponse:
    messages.info(request, "That topic has already been merged or removed.")
    return redirect("topics", request.study.slug)


def _page(request: StaffRequest, topic: Topic, **bound: BaseForm) -> HttpResponse:
    sources = topic.sources.defer("text").order_by(F("published_on").desc(nulls_last=True), "pk")
    statuses = dict(topic.items.values_list("status").annotate(Count("pk")))
    context: dict[str, Any] = {
        "topic": topic,
        "page": page_of(request, sources),
        "in_review": sum(statuses.get(each, 0) for each in (*Item.IN_REVIEW, Item.Status.DISPUTED)),
        "rejected": statuses.get(Item.Status.REJECTED, 0),
        "has_items": bool(statuses),
        "enough": coverage.ENOUGH_SOURCES,
        "a_year_ago": coverage.year_before(timezone.localdate()),
        "categories": categories_of(request.study),
        "edit_form": forms.EditForm(initial=vars(topic)),
        "quota_form": forms.QuotaForm(initial=vars(topic)),
        "merge_form": forms.MergeForm(None, topic=topic),
        "may_curate": access.CURATE.admits(request.roles),
        "may_draft": access.ASK_MODELS.admits(request.roles),
        "may_set_quotas": access.SET_QUOTAS.admits(request.roles),
        "may_vet": access.VET.admits(request.roles),
        "next_theme": unvetted_themes(request.study).order_by("name").first,
    }
    return render(request, "items/topics/topic.html", context | bound)
