"""Say that something is done, with a button that undoes it.

The button is a plain form, so it needs no script. `templates/studies/messages.html` draws it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from studies.pages import refusals_as_messages


def done(request: HttpRequest, text: str, *, undo: str, level: int = messages.SUCCESS) -> None:
    """Show `text` on the next page, beside an Undo button that posts to the address `undo`.

    With no address, there is no button.
    """
    messages.add_message(request, level, text, extra_tags=undo)


@contextmanager
def reported(request: HttpRequest, text: str) -> Iterator[None]:
    """Say on the next page that something was undone, or else why that was refused."""
    with refusals_as_messages(request):
        yield
        messages.success(request, f"Undone. {text}")


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Redirect to the page on which Undo was pressed, or to `otherwise` if the form names none."""
    page = request.POST.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return redirect(page if is_ours else otherwise)
