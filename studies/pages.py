"""What staff views in every package share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import FileResponse, HttpRequest

from tabular.errors import UserError

PAGE_SIZE = 50
# For a stored report, whose own policy names its one script. The sandbox keeps it from the site.
STANDALONE = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; sandbox allow-scripts allow-forms"
}


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> "Page[Any]":
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def written_file(name: str, write: Callable[[Path], object]) -> FileResponse:
    """Return a download that `write` makes for this request, and that is kept nowhere."""
    with TemporaryDirectory() as scratch:
        write(path := Path(scratch) / name)
        return FileResponse(BytesIO(path.read_bytes()), as_attachment=True, filename=name)


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, which keeps what was typed."""
    try:
        yield
    except UserError as error:
        form.add_error(None, str(error))


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show a refusal on the next page."""
    try:
        yield
    except UserError as error:
        messages.error(request, str(error))
