"""Serve the administrator's pages for endpoints."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from llms import endpoints
from llms.forms import EndpointForm
from llms.models import StoredEndpoint
from studies.access import AccountRequest, administrator_page
from studies.pages import refusals_as_messages


@administrator_page
def endpoint_list(request: AccountRequest) -> HttpResponse:
    stored = StoredEndpoint.objects.prefetch_related("studies").order_by("-is_active", "name")
    return render(request, "llms/endpoints.html", {"endpoints": stored})


@administrator_page
def edit(request: AccountRequest, endpoint_id: int | None = None) -> HttpResponse:
    stored = None if endpoint_id is None else get_object_or_404(StoredEndpoint, pk=endpoint_id)
    title = f"Edit {stored}" if stored else "Add an endpoint"
    form = EndpointForm(request.POST or None, instance=stored)
    if form.is_valid():
        endpoints.save(
            endpoint=form.instance, studies=form.cleaned_data["studies"], by=request.user
        )
        messages.success(request, f"Saved {form.instance}. Try it to see that it answers.")
        return redirect("endpoints")
    return render(request, "llms/endpoint.html", {"form": form, "title": title})


@administrator_page
@require_POST
def set_active(request: AccountRequest, endpoint_id: int, is_active: bool) -> HttpResponse:
    stored = get_object_or_404(StoredEndpoint, pk=endpoint_id)
    endpoints.set_active(endpoint=stored, is_active=is_active, by=request.user)
    messages.success(request, f"{stored} is {'in use again' if is_active else 'retired'}.")
    return redirect("endpoints")


@administrator_page
@require_POST
def try_out(request: AccountRequest, endpoint_id: int) -> HttpResponse:
    stored = get_object_or_404(StoredEndpoint, pk=endpoint_id)
    with refusals_as_messages(request):
        messages.info(request, endpoints.try_out(endpoint=stored, by=request.user))
    return redirect("endpoints")
