"""Say that something is done, with a button that undoes it.

The button is a plain form, so it needs no script. `templates/studies/messages.html` draws it.
"""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


def done(request: HttpRequest, text: str, *, undo: str, level: int = messages.SUCCESS) -> None:
    """Show `text` on the next page, beside an Undo button that posts to the address `undo`."""
    messages.add_message(request, level, text, extra_tags=undo)


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Redirect to the page on which Undo was pressed, or to `otherwise` if the form names none."""
    page = request.POST.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return redirect(page if is_ours else otherwise)
