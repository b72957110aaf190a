"""Where governance staff approve endpoints."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from llms import approvals
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_as_messages


@staff_page(approvals.APPROVE)
def endpoints(request: StaffRequest) -> HttpResponse:
    given = request.study.endpoint_approvals.select_related("approved_by")
    by_endpoint = {approval.endpoint_id: approval for approval in given}
    standing = set(approvals.standing(request.study).values_list("endpoint", flat=True))
    rows = [
        (endpoint, by_endpoint.get(endpoint.pk), endpoint.pk in standing)
        for endpoint in request.study.endpoints.order_by("-is_active", "name")
        if endpoint.is_active or endpoint.pk in by_endpoint
    ]
    return render(request, "scoring/runs/approvals.html", {"rows": rows})


@staff_page(approvals.APPROVE)
@require_POST
def approve(request: StaffRequest, endpoint_id: int) -> HttpResponse:
    said = {name: request.POST.get(name, "") for name in ("base_url", "model", "reason")}
    with refusals_as_messages(request):
        approvals.approve(study=request.study, endpoint_id=endpoint_id, by=request.user, **said)
        address = reverse("endpoint-revoke", args=[request.study.slug, endpoint_id])
        undo.done(request, "Approved. The study’s items may now be sent there.", undo=address)
    return redirect("endpoint-approvals", request.study.slug)


@staff_page(approvals.APPROVE)
@require_POST
def revoke(request: StaffRequest, endpoint_id: int) -> HttpResponse:
    endpoint = get_object_or_404(request.study.endpoints, pk=endpoint_id)
    approvals.revoke(study=request.study, endpoint=endpoint, by=request.user)
    return redirect("endpoint-approvals", request.study.slug)
