"""These pages import and export tables. They load pandas only when one is read or written."""

from pathlib import Path

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from items import access
from items.bank import tasks
from items.bank.forms import FORMATS, ExportForm, ImportForm
from items.bank.views import chosen_items, summary, way_back
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import refusals_as_messages, refusals_on, written_file

# A larger upload is imported by the worker, so that no thread of the web server waits for it.
MOST_BYTES_AT_ONCE = 300_000
# A workbook is written cell by cell, some ten times slower than the other formats.
MOST_EXCEL_ROWS = 20_000


@staff_page(access.WRITE)
def import_table(request: StaffRequest) -> HttpResponse:
    """Import an uploaded table, at once or, if it is large, as a job."""
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        upload = form.cleaned_data["file"]
        is_large = upload.size > MOST_BYTES_AT_ONCE
        with refusals_on(form):
            return redirect(
                (tasks.import_later if is_large else tasks.import_now)(
                    study=request.study,
                    path=Path(upload.temporary_file_path()),
                    name=upload.name,
                    revise=form.cleaned_data["revise"],
                    by=request.user,
                )
            )
    return render(request, "items/bank/import.html", {"form": form})


@staff_page(access.WRITE)
def template(request: StaffRequest, suffix: str) -> HttpResponseBase:
    """Send a blank table of items in the format asked for."""
    if suffix not in FORMATS:
        raise Http404
    from items.bank.exchange import write_template

    return written_file(f"items-template.{suffix}", write_template)


@staff_page(access.EXPORT)
def export_table(request: StaffRequest) -> HttpResponseBase:
    """Ask for a format, then send the chosen items as a table."""
    form = ExportForm(request.POST or None)
    items = chosen_items(request)
    with refusals_as_messages(request):
        context = summary(request, items)
        if form.is_valid():
            from items.bank.exchange import export_items

            suffix = form.cleaned_data["format"]
            with refusals_on(form):
                if suffix == "xlsx" and context["count"] > MOST_EXCEL_ROWS:
                    raise Refused(
                        f"An Excel download holds at most {MOST_EXCEL_ROWS:,} items. Choose CSV,"
                        " which Excel opens too."
                    )
                return written_file(
                    f"{request.study.slug}-items.{suffix}",
                    lambda to: export_items(
                        study=request.study, path=to, only=items, by=request.user
                    ),
                )
        return render(request, "items/bank/export.html", {"form": form, **context})
    return redirect(way_back(request))
