"""Show an item's own page, and carry out what is chosen there."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from items import access
from items.review.card import card
from studies.access import StaffRequest, staff_page


@staff_page(access.READ)
def item(request: StaffRequest, item_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.items, pk=item_id)
    context = {"item": found, "card": card(request, found.pk, in_queue=False)}
    return render(request, "items/review/screen.html", context)
