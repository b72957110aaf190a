"""Read and check a table of sources. Nothing here stores or fetches."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from django.utils import timezone

from items.sources import limits
from items.sources.addresses import digest_of_url, web_address
from items.sources.dates import BadDate, parse_dates
from items.sources.extraction import read_source
from items.sources.services import digest_of
from items.sources.text import Extracted, opening_of, tidy
from items.topics.limits import MAX_NAME_LENGTH
from tabular.errors import InputError
from tabular.header import Wanted
from tabular.limits import MB
from tabular.messages import listed
from tabular.reader import read_grid, table_of
from tabular.table import Table

CONTENTS = ("url", "text", "file")
COLUMNS = (*CONTENTS, "title", "topic", "outlet", "date")


@dataclass(frozen=True)
class Row:
    """Hold one checked row of a table of sources.

    With no `text`, it is still to be fetched from `url`.
    """

    digest: str
    text: str
    url: str
    title: str
    outlet: str
    published_on: date | None
    topics: tuple[str, ...]


@dataclass(frozen=True)
class Listing:
    name: str
    rows: list[Row]
    unused_columns: list[str]


def read_listing(path: Path, *, name: str | None = None, folder: Path | None = None) -> Listing:
    """Read and check a table of sources.

    Files are looked for in `folder`. Without one, as for an upload, none is ever opened.
    """
    table = _read(path, name)
    if not len(table.frame):
        raise InputError(f"{table.name} has no rows under its header.")
    if len(table.frame) > limits.TABLE_ROWS:
        raise InputError(
            f"{table.name} has more than the limit of {limits.TABLE_ROWS:,} rows; split it."
        )
    cells = table.frame.reindex(columns=COLUMNS, fill_value="")
    try:
        dates = parse_dates(cells["date"].to_dict(), timezone.localdate())
    except BadDate as bad:
        raise table.error(bad.row, str(bad)) from None
    rows, characters = [], 0
    for number, record in cells.to_dict("index").items():
        try:
            rows.append(_row(record, dates[number], folder))
        except InputError as error:
            raise table.error(number, str(error)) from None
        characters += len(rows[-1].text)
        if characters > limits.TABLE_CHARACTERS:
            most = f"{limits.TABLE_CHARACTERS:,} characters"
            raise table.error(number, f"the texts pass the limit of {most}; import them in parts")
    return Listing(table.name, rows, [each for each in table.frame if each not in COLUMNS])


def _read(path: Path, name: str | None) -> Table:
    if path.is_file() and path.stat().st_size > limits.TABLE_BYTES:
        raise InputError(f"{name or path} is over the limit of {limits.TABLE_BYTES // MB} MB.")
    wanted = Wanted(name or path.name, (), COLUMNS, landmarks=CONTENTS, wording="title|topic")
    table = table_of(read_grid(path, wanted, name or str(path)), wanted)
    if not any(map(table.find, CONTENTS)):
        raise InputError(
            f"{table.name} needs a column 'url' or 'text'; its columns are {listed(table.frame)}."
        )
    return table


def _row(cells: dict[str, str], published_on: date | None, folder: Path | None) -> Row:
    if cells["url"]:
        web_address(cells["url"])
    found = _content(cells, folder)
    topics = (_label(each, "topic", MAX_NAME_LENGTH) for each in cells["topic"].split(";"))
    return Row(
        digest=digest_of(found.text) if found.text else digest_of_url(cells["url"]),
        text=found.text,
        url=cells["url"],
        title=_label(cells["title"], "title", limits.TITLE_CHARACTERS) or found.title,
        outlet=_label(cells["outlet"], "outlet", limits.OUTLET_CHARACTERS) or found.outlet,
        published_on=published_on or found.published_on,
        topics=tuple(filter(None, topics)),
    )


def _content(cells: dict[str, str], folder: Path | None) -> Extracted:
    if cells["file"] and folder:
        if cells["text"]:
            raise InputError("it has both a text and a file; keep one")
        return read_source(folder / cells["file"].replace("\\", "/"))
    if cells["text"]:
        text = tidy(cells["text"], "the text")
        return Extracted(opening_of(text), text)
    if cells["url"]:
        return Extracted("", "")
    if cells["file"]:
        raise InputError(
            "it names a file, which an uploaded table cannot do; upload the files themselves, "
            "or use `civiq sources import`"
        )
    raise InputError(f"it has no {'url, text or file' if folder else 'url or text'}")


def _label(cell: str, column: str, most: int) -> str:
    if len(cell) > most:
        raise InputError(f"the {column} is over the limit of {most} characters")
    return " ".join(cell.split())
