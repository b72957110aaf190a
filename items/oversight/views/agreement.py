"""Show the lead the samples, and how far the editors agree on them."""

from django.db.models import Count, F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items import access
from items.oversight import samples as oversight_samples
from items.oversight.forms import DrawForm
from items.oversight.models import Rating
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_as_messages, refusals_on


@staff_page(access.OVERSEE)
def samples(request: StaffRequest) -> HttpResponse:
    form = DrawForm(request.POST or None, study=request.study)
    if form.is_valid():
        with refusals_on(form):
            return redirect(
                oversight_samples.draw(study=request.study, by=request.user, **form.cleaned_data)
            )
    counted = request.study.samples.annotate(
        editor_count=Count("editors", distinct=True),
        wanted=F("size") * F("editor_count"),
        given=Count("picks__ratings", filter=Q(picks__ratings__editor=F("editors"))),
    )
    context = {"form": form, "page": page_of(request, counted.order_by("-number"))}
    return render(request, "items/oversight/samples.html", context)


@staff_page(access.OVERSEE)
def sample(request: StaffRequest, number: int) -> HttpResponse:
    # statsmodels stays out of the web process until a lead looks at a sample.
    from items.oversight.results import results_of

    sample = get_object_or_404(request.study.samples, number=number)
    ratings = Rating.objects.filter(pick__sample=sample)
    rated = dict(ratings.values_list("editor").annotate(Count("pk")))
    editors = [(each, rated.get(each.pk, 0)) for each in sample.editors.order_by("username")]
    is_blind = oversight_samples.unrated(request.user).filter(sample=sample).exists()
    if not is_blind:
        oversight_samples.note_reading(sample)
    context = {
        "excused": oversight_samples.excused(sample),
        "sample": sample,
        "editors": editors,
        "is_finished": all(count == sample.size for _, count in editors),
        "is_blind": is_blind,
        "results": None if is_blind else results_of(sample),
    }
    return render(request, "items/oversight/sample.html", context)


@staff_page(access.OVERSEE)
@require_POST
def close(request: StaffRequest, number: int) -> HttpResponse:
    sample = get_object_or_404(request.study.samples, number=number)
    oversight_samples.close(sample=sample, by=request.user)
    address = reverse("agreement-reopen", args=[request.study.slug, number])
    undo.done(request, f"{sample} is closed to further ratings.", undo=address)
    return redirect(sample)


@staff_page(access.OVERSEE)
@require_POST
def reopen(request: StaffRequest, number: int) -> HttpResponse:
    sample = get_object_or_404(request.study.samples, number=number)
    with undo.reported(request, f"{sample} takes ratings again."):
        oversight_samples.reopen(sample=sample, by=request.user)
    return redirect(sample)


@staff_page(access.OVERSEE)
@require_POST
def excuse(request: StaffRequest, number: int, pk: int) -> HttpResponse:
    sample = get_object_or_404(request.study.samples, number=number)
    if editor := sample.editors.filter(pk=pk).first():
        with refusals_as_messages(request):
            oversight_samples.excuse(sample=sample, editor=editor, by=request.user)
            address = reverse("agreement-readmit", args=[request.study.slug, number, pk])
            undo.done(request, f"{sample} goes on without {editor}.", undo=address)
    return redirect(sample)


@staff_page(access.OVERSEE)
@require_POST
def readmit(request: StaffRequest, number: int, pk: int) -> HttpResponse:
    sample = get_object_or_404(request.study.samples, number=number)
    editor = get_object_or_404(access.editors_of(request.study), pk=pk)
    with undo.reported(request, f"{editor} is among the sample’s editors again."):
        oversight_samples.readmit(sample=sample, editor=editor, by=request.user)
    return redirect(sample)
