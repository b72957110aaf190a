"""The lead's pages for the staff: who is there, who is invited, and who was removed."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from studies import access, undo
from studies.access import StaffRequest, staff_page
from studies.accounts import account_mail, invitations, recovery_views, staff
from studies.accounts.roles import in_words
from studies.accounts.staff_forms import AddStaffForm, RolesForm, WelcomeAgainForm
from studies.models import User
from studies.pages import refusals_as_messages, refusals_on


@staff_page(access.MANAGE_STAFF)
def staff_list(request: StaffRequest) -> HttpResponse:
    study, form = request.study, AddStaffForm(request.POST or None)
    if form.is_valid() and "rename" in request.POST:
        form.add_error("username", "Choose another name, such as one with their surname added.")
        if form.cleaned_data["email"] and staff.account_named(form.cleaned_data["email"]):
            form.add_error("email", "An account has this address. Give another, or none.")
    if form.is_valid():
        with refusals_on(form):
            return _add(request, form)
    if form.errors:  # On a phone the form is far down the page.
        form.fields["username"].widget.attrs["autofocus"] = True
    held: dict[User, list[str]] = {}
    for membership in study.memberships.select_related("user").order_by("user__username"):
        held.setdefault(membership.user, []).append(membership.role)
    invited = study.staff_invitations.select_related("user").order_by("pk")
    context = {
        "form": form,
        "people": {person: in_words(roles) for person, roles in held.items()},
        "invitations": [(each, in_words(each.roles)) for each in invited],
        "removals": [(each, in_words(each.roles)) for each in staff.removals(study)],
        "needed": staff.still_needed(study),
        "undo_days": staff.UNDO_WITHIN.days,
        "insiders": staff.see_faces_and_rows(study),
        "protected": User.objects.filter(totpdevice__confirmed=True, memberships__study=study),
        "has_mail_server": account_mail.has_server(),
    }
    return render(request, "studies/staff.html", context)


def _add(request: StaffRequest, form: AddStaffForm) -> HttpResponse:
    """Make a new account, or show the existing one and invite it once the lead has confirmed."""
    study, said = request.study, form.cleaned_data
    found = invitations.existing_account(username=said["username"], email=said["email"])
    if found is None:
        person = staff.add(study=study, by=request.user, **said)
        messages.success(request, f"Added {person}.")
        return redirect("staff-member", study.slug, person.pk)
    if request.POST.get("invite") == str(found.pk):
        invitations.invite(study=study, user=found, roles=said["roles"], by=request.user)
        is_mailed = found.email and account_mail.has_server()
        how = "We have mailed them." if is_mailed else "No mail reaches them, so tell them."
        messages.success(request, f"Invited {found}, who sees it on signing in. {how}")
        return redirect("staff", study.slug)
    context = {
        "said": said,
        "account": found,
        "has_address": bool(said["email"]) and found.email.lower() == said["email"],
        "roles": in_words(said["roles"]),
        "is_member": bool(access.roles_of(found, study)),
        "obstacle": invitations.obstacle_to(found, study),
    }
    return render(request, "studies/accounts/existing.html", context)


@staff_page(access.MANAGE_STAFF)
def staff_member(request: StaffRequest, user_id: int) -> HttpResponse:
    study, person = request.study, _colleague(request, user_id)
    again = WelcomeAgainForm(request.POST or None, initial={"email": person.unconfirmed_email})
    if again.is_valid():
        with refusals_on(again):
            staff.welcome_again(study=study, user=person, by=request.user, **again.cleaned_data)
            messages.success(request, "Made a new link. The earlier ones no longer work.")
            return redirect(request.path)
        person.refresh_from_db()
    context = {
        "person": person,
        "form": RolesForm(initial={"roles": list(access.roles_of(person, study))}),
        "again": again,
        **recovery_views.offers(person, study, request.user),
    }
    if staff.may_welcome(person, study):
        context |= recovery_views.link_to_copy(request, staff.welcome_path(person))
    return render(request, "studies/staff_member.html", context)


@staff_page(access.MANAGE_STAFF)
@require_POST
def set_roles(request: StaffRequest, user_id: int) -> HttpResponse:
    study, person = request.study, _colleague(request, user_id)
    form = RolesForm(request.POST)
    if form.is_valid():
        with refusals_as_messages(request):
            staff.set_roles(study=study, user=person, by=request.user, **form.cleaned_data)
            if form.cleaned_data["roles"]:
                messages.success(request, f"Saved the roles of {person}.")
            elif person == request.user:
                messages.success(request, f"You have left {study}.")
            else:
                restore = reverse("staff-restore", args=[study.slug, person.pk])
                undo.done(request, f"Removed {person}.", undo=restore)
    still_leads = access.MANAGE_STAFF.admits(access.roles_of(request.user, study))
    return redirect("staff", study.slug) if still_leads else redirect("front")


@staff_page(access.MANAGE_STAFF)
@require_POST
def undo_removal(request: StaffRequest, user_id: int) -> HttpResponse:
    former = User.objects.filter(former_roles__study=request.study).distinct()
    person = get_object_or_404(former, pk=user_id)
    with refusals_as_messages(request):
        staff.undo_removal(study=request.study, user=person, by=request.user)
        messages.success(request, f"{person} is on the staff again.")
        if not person.has_usable_password():  # They need a new link.
            return redirect("staff-member", request.study.slug, person.pk)
    return redirect("staff", request.study.slug)


@staff_page(access.MANAGE_STAFF)
@require_POST
def cancel_invitation(request: StaffRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    with refusals_as_messages(request):
        invitations.cancel(study=request.study, user=person, by=request.user)
        messages.success(request, "The invitation is cancelled.")
    return redirect("staff", request.study.slug)


@staff_page(access.MANAGE_STAFF)
@require_POST
def start_recovery(request: StaffRequest, user_id: int) -> HttpResponse:
    person = _colleague(request, user_id)
    back = reverse("staff-member", args=[request.study.slug, person.pk])
    return recovery_views.start(request, person, request.study, back)


def _colleague(request: StaffRequest, user_id: int) -> User:
    colleagues = User.objects.filter(memberships__study=request.study).distinct()
    return get_object_or_404(colleagues, pk=user_id)
