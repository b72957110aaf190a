"""The files in `workbooks/` are one model-written workbook, as LibreOffice saves it."""

import shutil
import zipfile
from pathlib import Path

import pytest

from tabular import limits
from tabular.errors import InputError
from tabular.reader import read_table

BOOKS = Path(__file__).with_name("workbooks")


def ods(path, rows):
    """Save the sample workbook with other rows in place of its sheets."""
    with zipfile.ZipFile(BOOKS / "book.ods") as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name).decode("latin-1")
            if name == "content.xml":
                start, end = data.index("<table:table "), data.rindex("</table:table>")
                data = f'{data[:start]}<table:table table:name="S">{rows}{data[end:]}'
            new.writestr(name, data.encode("latin-1"))
    return path


def block(rows, columns):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
        f'table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"/>'
        "</table:table-row>"
    )


@pytest.mark.parametrize("name", ["book.xls", "book.ods"])
def test_the_visible_sheet_with_the_columns_is_read(tmp_path, name):
    upload = shutil.copy(BOOKS / name, tmp_path / "upload")
    table = read_table(upload, required=["id", "share"], name=name)
    assert table.frame[["id", "town", "share", "day", "sum"]].to_dict("index") == {
        5: {"id": "1", "town": "Peñasco", "share": "0.125", "day": "2024-02-01", "sum": "3"},
        7: {
            "id": "007",
            "town": "two\nlines  here",
            "share": "0.875",
            "day": "2024-02-01 09:30:00",
            "sum": "4",
        },
    }


@pytest.mark.parametrize("name", ["book.xls", "book.ods"])
def test_a_damaged_workbook_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes((BOOKS / name).read_bytes()[:3000])
    with pytest.raises(InputError, match="may be damaged"):
        read_table(tmp_path / name, required=["id"])


@pytest.mark.parametrize("name", ["book.xls", "book.ods"])
def test_a_workbook_over_the_size_limit_is_refused(monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_EXCEL_BYTES", 5000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(BOOKS / name, required=["id"])


def test_the_cells_are_counted_from_the_first_corner(tmp_path):
    gap = (
        '<table:table-row table:number-rows-repeated="50000"><table:table-cell/></table:table-row>'
    )
    with pytest.raises(InputError, match="limit of 5,000,000 cells"):
        read_table(ods(tmp_path / "t.ods", gap + block(1, 100)), required=["id"])


def test_a_small_file_that_would_exhaust_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "XLS_ODS_MEMORY_BYTES", 100 * limits.MB)
    with pytest.raises(InputError, match="too large"):
        read_table(ods(tmp_path / "t.ods", block(4000, 1000)), required=["id"])
