"""Start each CSV file that a browser downloads with a byte order mark.

Without one, Excel reads UTF-8 in the computer's own code page, and garbles every accent.
"""

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from itertools import chain
from math import ceil
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

from django.http import HttpRequest, HttpResponseBase

from tabular.limits import MB
from tabular.steps import steps

Handler = Callable[[HttpRequest], HttpResponseBase]


def mark_csv(get_response: Handler) -> Handler:
    """Put the mark before every CSV file that a page sends. The API sends files as they are."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response: Any = get_response(request)
        # The name decides, since the type is guessed from a table that differs between systems.
        is_csv = response.get("Content-Disposition", "").rstrip('"').endswith(".csv")
        if not is_csv or request.path_info.startswith("/api/"):
            return response
        if response.streaming:
            response.streaming_content = chain([BOM_UTF8], response.streaming_content)
        else:
            response.content = BOM_UTF8 + response.content
        if "Content-Length" in response:
            response["Content-Length"] = int(response["Content-Length"]) + len(BOM_UTF8)
        return response

    return middleware


def add_to_zip(archive: ZipFile, path: Path) -> None:
    """Add a file to a zip that a browser will download, with the mark if it is a CSV file."""
    entry = ZipInfo.from_file(path, path.name)
    entry.compress_type, size = archive.compression, entry.file_size
    with path.open("rb") as file, archive.open(entry, "w") as member:
        member.write(BOM_UTF8 if path.suffix == ".csv" else b"")
        for part in steps(iter(partial(file.read, MB), b""), "megabyte", ceil(size / MB)):
            member.write(part)
