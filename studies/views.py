"""The front page, a study's names and its staff."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies import access, navigation, study_settings
from studies.access import StaffRequest, outside_studies, staff_page
from studies.accounts import staff
from studies.forms import AddStaffForm, NamesForm, RolesForm
from studies.models import Study, User
from studies.pages import refusals_as_messages, refusals_on


@outside_studies
def front(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        context = {
            "is_empty": not Study.objects.exists(),
            "sections": navigation.front_sections(request),
        }
        return render(request, "studies/front.html", context)
    studies = Study.objects.filter(memberships__user=request.user).distinct().order_by("name")
    if not studies:
        return redirect("new-study" if request.user.is_superuser else "account")
    if len(studies) == 1:
        return redirect(studies[0])
    context = {"studies": studies, "sections": navigation.front_sections(request)}
    return render(request, "studies/choose.html", context)


@staff_page(study_settings.RENAME)
def names(request: StaffRequest) -> HttpResponse:
    form = NamesForm(request.POST or None, initial=vars(request.study))
    if form.is_valid():
        study_settings.rename(study=request.study, by=request.user, **form.cleaned_data)
        messages.success(request, "Saved the names and the time zone.")
        return redirect("names", request.study.slug)
    return render(request, "studies/names.html", {"form": form})


@staff_page(access.MANAGE_STAFF)
def staff_list(request: StaffRequest) -> HttpResponse:
    form = AddStaffForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            user = staff.add(study=request.study, by=request.user, **form.cleaned_data)
            return redirect("staff-member", request.study.slug, user.pk)
    people: dict[User, list[str]] = {}
    for held in request.study.memberships.select_related("user").order_by("user__username", "role"):
        people.setdefault(held.user, []).append(held.get_role_display())
    context = {
        "form": form,
        "people": people,
        "insiders": staff.see_faces_and_rows(request.study),
        "protected": User.objects.filter(totpdevice__confirmed=True),
    }
    return render(request, "studies/staff.html", context)


@staff_page(access.MANAGE_STAFF)
def staff_member(request: StaffRequest, user_id: int) -> HttpResponse:
    person = _colleague(request, user_id)
    form = RolesForm(initial={"roles": list(access.roles_of(person, request.study))})
    context = {"person": person, "form": form, "welcome_url": ""}
    if staff.may_welcome(person, request.study):
        context["welcome_url"] = request.build_absolute_uri(staff.welcome_path(person))
    return render(request, "studies/staff_member.html", context)


@staff_page(access.MANAGE_STAFF)
@require_POST
def set_roles(request: StaffRequest, user_id: int) -> HttpResponse:
    person = _colleague(request, user_id)
    form = RolesForm(request.POST)
    if form.is_valid():
        with refusals_as_messages(request):
            staff.set_roles(study=request.study, user=person, by=request.user, **form.cleaned_data)
            messages.success(request, f"Saved the roles of {person}.")
    still_leads = access.MANAGE_STAFF.admits(access.roles_of(request.user, request.study))
    return redirect("staff", request.study.slug) if still_leads else redirect("front")


def _colleague(request: StaffRequest, user_id: int) -> User:
    colleagues = User.objects.filter(memberships__study=request.study).distinct()
    return get_object_or_404(colleagues, pk=user_id)
