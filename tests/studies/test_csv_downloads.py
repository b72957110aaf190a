"""The walk of every address in `tests/civiq/test_urls.py` looks for a CSV file without the mark."""

from codecs import BOM_UTF8
from io import BytesIO

import pytest
from django.http import FileResponse, HttpResponse

from governance.releases.models import CONTROLLED, PUBLIC
from studies.csv_downloads import mark_csv

ROWS = "name\nZoë\n".encode()


def streamed(name):
    return FileResponse(BytesIO(ROWS), as_attachment=True, filename=name)


def whole(name):
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": len(ROWS)}
    return HttpResponse(ROWS, headers=headers)


@pytest.mark.parametrize(
    ("send", "address", "name", "start"),
    [
        (streamed, "/studies/", "a.csv", BOM_UTF8),
        (streamed, "/studies/", "año.csv", BOM_UTF8),
        (whole, "/benchmarks/", "a.csv", BOM_UTF8),
        (streamed, "/studies/", "a.jsonl", b""),
        (streamed, "/api/v1/", "a.csv", b""),
    ],
)
def test_only_a_pages_csv_gets_the_mark_and_its_length_follows(rf, send, address, name, start):
    response = mark_csv(lambda _: send(name))(rf.get(address))
    assert response.getvalue() == start + ROWS
    assert int(response["Content-Length"]) == len(start + ROWS)


def test_no_file_with_a_checksum_would_get_the_mark():
    assert not [name for name in (*PUBLIC, *CONTROLLED) if name.endswith(".csv")]
