"""Serve an applicant's pages: the request form, a request, and signatures."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from governance.accounts.views import account_page
from governance.applications import history, signatures, submissions
from governance.applications.forms import MessageForm, SignatureForm, StatementForm
from governance.applications.models import Application
from governance.covenant.models import Policy
from governance.grants.models import Grant
from governance.public import PublicRequest, public_page
from governance.public_forms import public_refusals_on
from governance.releases import visibility
from governance.releases.models import Release
from studies.access import AccountRequest
from studies.models import User
from studies.pages import refusals_as_messages, refusals_on


@public_page
def request_access(request: PublicRequest, grant_id: int | None = None) -> HttpResponse:
    """Serve one form for a new request, a draft, a returned request and a grant's renewal."""
    study, user, reader = request.benchmark, request.user, request.reader
    newest = visibility.published(study).first()
    context: dict[str, Any] = {"section": "access", "policy": Policy.of(study), "newest": newest}
    if not isinstance(user, User) and grant_id:
        return redirect_to_login(request.get_full_path())
    if not (isinstance(user, User) and user.email and (newest or request.POST)):
        return render(request, "governance/applications/how_to_apply.html", context)
    renews = get_object_or_404(user.grants, study=study, pk=grant_id) if grant_id else None
    if renews and renews.revoked_at and not request.POST:
        messages.error(request, reader.say("access.not_renewable"))
        return redirect(reader.url("request-access", study.slug))
    begun = submissions.open_application(study, user)
    if begun and not request.POST and (begun.is_in_review or (renews and begun.grant != renews)):
        messages.info(request, reader.say("access.one_at_a_time"))
        return redirect(begun.own_url)

    initial = _filled_in(begun, renews, newest)
    form = StatementForm(study, request.POST or None, initial=initial, reader=reader)
    signed = None if form.is_draft else request.POST or None
    signature = SignatureForm(study.covenants.latest(), signed, reader)
    if form.is_valid():
        with public_refusals_on(form, reader):
            if form.is_draft:
                submissions.save_draft(
                    study=study, statement=form.statement, renews=renews, by=user
                )
                messages.success(request, reader.say("access.draft_saved"))
                return redirect(reader.url("request-access", study.slug))
            if signature.is_valid():
                sent = submissions.submit(
                    statement=form.statement,
                    assent=signature.assent,
                    nonce=form.cleaned_data["nonce"],
                    renews=renews,
                    by=user,
                )
                messages.success(request, reader.say("access.submitted"))
                return redirect(sent.own_url)
    context |= {
        "form": form,
        "signature": signature,
        "renews": renews or (begun and begun.grant),
        "returned": begun and begun.last_return,
        "held": user.grants.filter(study=study, revoked_at=None).first(),
    }
    return render(request, "governance/applications/apply.html", context)


@public_page
def sign_covenant(request: PublicRequest) -> HttpResponse:
    """Let someone who signed an earlier covenant sign the one in force."""
    study, user, reader = request.benchmark, request.user, request.reader
    if not isinstance(user, User):
        return redirect_to_login(request.get_full_path())
    if not user.signatures.filter(covenant__study=study).exists():
        return redirect(reader.url("request-access", study.slug))
    form = SignatureForm(study.covenants.latest(), request.POST or None, reader)
    if form.is_valid():
        with public_refusals_on(form, reader):
            signatures.sign_new_version(assent=form.assent, by=user)
    if user.signatures.filter(covenant=form.covenant).exists():
        messages.success(request, reader.say("access.signed", version=form.covenant.version))
        return redirect("account")
    context = {"section": "access", "signature": form}
    return render(request, "governance/applications/sign.html", context)


@account_page
def own_application(request: AccountRequest, application_id: int) -> HttpResponse:
    application = get_object_or_404(request.user.applications, pk=application_id)
    form = MessageForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            submissions.write(application=application, by=request.user, **form.cleaned_data)
            return redirect(application.own_url)
    steps = history.steps(application, for_staff=False)
    context = {"application": application, "form": form, "steps": steps}
    return render(request, "governance/applications/own.html", context)


@account_page
@require_POST
def withdraw(request: AccountRequest, application_id: int) -> HttpResponse:
    application = get_object_or_404(request.user.applications, pk=application_id)
    with refusals_as_messages(request):
        submissions.withdraw(application=application, by=request.user)
        messages.success(request, "Your request is withdrawn.")
    return redirect("account")


@account_page
def signed_copy(request: AccountRequest, signature_id: int) -> HttpResponse:
    """Send the signer their signed covenant as a text file."""
    signature = get_object_or_404(request.user.signatures, pk=signature_id)
    name = f"{signature.covenant.study.slug}-covenant-{signature.covenant.version}-signed.txt"
    return HttpResponse(
        signature.as_text(),
        "text/plain; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _filled_in(
    begun: Application | None, renews: Grant | None, newest: Release | None
) -> dict[str, Any]:
    if begun and begun.draft:
        return dict(begun.draft)
    if begun and begun.latest:
        return {**begun.latest.statement, "releases": list(begun.latest.releases.all())}
    offered = [newest] if newest else []
    if renews:
        return {**renews.submission.statement, "releases": [*renews.releases.all(), *offered]}
    return {"releases": offered}
