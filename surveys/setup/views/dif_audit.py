"""Serve the list of items that can be audited for DIF, and change which are."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_as_messages, refusals_on
from surveys import access
from surveys.assignment import dif_audit
from surveys.setup.forms.design import AuditCountForm, AuditSearchForm


@staff_page(access.DESIGN)
def overview(request: StaffRequest) -> HttpResponse:
    study, search = request.study, AuditSearchForm(request.GET)
    form = AuditCountForm(request.POST or None, initial={"count": study.survey.audit_count})
    if form.is_valid():
        with refusals_on(form):
            dif_audit.set_count(study=study, count=form.cleaned_data["count"], by=request.user)
            messages.success(request, "Saved how many items are audited.")
            return redirect("dif-audit", study.slug)
    chosen, candidates = dif_audit.chosen(study), dif_audit.candidates(study)
    counts = dif_audit.Counts(candidates.count(), len(chosen))
    search.is_valid()  # a field that is wrong shows its error and filters nothing
    words, show = search.cleaned_data.get("words"), search.cleaned_data.get("show")
    found = candidates.select_related("item__topic", "revision").order_by("item_id")
    if words:
        is_named = Q(item__code__icontains=words) | Q(item__topic__name__icontains=words)
        found = found.filter(is_named | Q(revision__text__icontains=words))
    if show:
        found = found.filter(item__in=chosen) if show == "in" else found.exclude(item__in=chosen)
    context = {
        "form": form,
        "search": search,
        "page": page_of(request, found),
        "chosen": chosen,
        "counts": counts,
        "answers_each": dif_audit.ANSWERS,
        "answers": dif_audit.ANSWERS * counts.chosen,
    }
    return render(request, "surveys/setup/dif_audit.html", context)


@staff_page(access.DESIGN)
@require_POST
def switch(request: StaffRequest, pk: int, is_audited: bool) -> HttpResponse:
    item = get_object_or_404(request.study.items, pk=pk)
    with refusals_as_messages(request):
        dif_audit.set_audited(item=item, is_audited=is_audited, by=request.user)
        messages.success(request, f"{item} is {'in' if is_audited else 'out of'} the audit.")
    return redirect(reverse("dif-audit", args=[request.study.slug], query=request.GET))
