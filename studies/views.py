"""The front page, and a study's names."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from studies import navigation, study_settings
from studies.access import StaffRequest, outside_studies, staff_page
from studies.forms import NamesForm
from studies.models import Role, Study
from studies.pages import refusals_on


@outside_studies
def front(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        context = {
            "is_empty": not Study.objects.exists(),
            "sections": navigation.front_sections(request),
        }
        return render(request, "studies/front.html", context)
    if "later" not in request.GET and request.user.invitations.exists():
        return redirect("invitations")
    studies = (
        Study.objects.filter(memberships__user=request.user).distinct().order_by("name", "slug")
    )
    if not studies:
        return redirect("new-study" if request.user.is_superuser else "account")
    if len(studies) == 1:
        return redirect(studies[0])
    held = request.user.memberships.values_list("study", "role")
    roles = {each: [role.label for role in Role if (each.pk, role) in held] for each in studies}
    context = {"studies": roles, "sections": navigation.front_sections(request)}
    return render(request, "studies/choose.html", context)


@staff_page(study_settings.RENAME)
def names(request: StaffRequest) -> HttpResponse:
    form = NamesForm(request.POST or None, initial=vars(request.study))
    if form.is_valid():
        with refusals_on(form):
            study_settings.rename(study=request.study, by=request.user, **form.cleaned_data)
            messages.success(request, "Saved the names and the time zone.")
            return redirect("names", request.study.slug)
    is_shared = study_settings.is_name_taken(request.study.name, slug=request.study.slug)
    return render(request, "studies/names.html", {"form": form, "is_shared": is_shared})
