from datetime import datetime, time
from pathlib import Path

import openpyxl
import pytest

from tabular.errors import InputError
from tabular.reader import read_table

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


def read(folder, value, style, *, epoch=None):
    """Read a sheet that holds one value twice, as wording and as data."""
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for row in (["A title"], ["Said", "Weight"], [value, value]):
        book.active.append(row)
    for cell in book.active[3]:
        cell.number_format = style
    book.save(folder / "t.xlsx")
    return list(read_table(folder / "t.xlsx", required=["said"], wording="said").frame.iloc[0])


@pytest.mark.parametrize(
    ("value", "style", "displayed", "stored"),
    [
        (datetime(2027, 6, 19), "d-mmm", "19-Jun", "2027-06-19"),
        (datetime(1964, 7, 2), "mmmm d, yyyy", "July 2, 1964", "1964-07-02"),
        (datetime(1964, 7, 2), '[$-C0A]d "de" mmmm', "2 de julio", "1964-07-02"),
        (time(15, 30), "h:mm AM/PM", "3:30 PM", "15:30:00"),
        (1250000, '"$"#,##0', "$1,250,000", "1250000"),
        (12.5, ACCOUNTING, "$12.50", "12.5"),
        (2 / 3, "# ?/?", "2/3", "0.6666666666666666"),
        (1.5, "# ??/??", "1 1/2", "1.5"),
        (0.25, "0.0%", "25.0%", "25%"),
        (3, '0" years"', "3 years", "3"),
        (1 / 3, "General", "0.333333333333333", "0.3333333333333333"),
        (123456789012345, "General", "123456789012345", "123456789012345"),
        (True, "General", "TRUE", "true"),
        ("two  spaces", "0.00", "two  spaces", "two  spaces"),
    ],
)
def test_wording_is_read_as_displayed_and_data_as_stored(tmp_path, value, style, displayed, stored):
    assert read(tmp_path, value, style) == [displayed, stored]


def test_a_workbook_that_counts_days_from_1904_gives_the_same_date(tmp_path):
    epoch = openpyxl.utils.datetime.MAC_EPOCH
    assert read(tmp_path, datetime(1964, 7, 2), "d mmm yyyy", epoch=epoch)[0] == "2 Jul 1964"


@pytest.mark.parametrize(
    ("value", "style", "cause"),
    [
        (datetime(1964, 7, 2), "mm-dd-yy", "holds a date that each computer shows in its own way"),
        (datetime(1865, 6, 19), "mmmm d, yyyy", "cannot be shown in its format"),
        (3, ";;;", "cannot be shown in its format"),
        (3, '0.0"x', "cannot be shown in its format"),
        (3, "0" * 300, "cannot be shown in its format"),
        ("#N/A", "General", "shows the error #N/A"),
    ],
)
def test_wording_that_cannot_be_displayed_is_named(tmp_path, value, style, cause):
    with pytest.raises(InputError, match=f"cell A3 {cause}"):
        read(tmp_path, value, style)


@pytest.mark.parametrize("name", ["book.xls", "book.ods"])
def test_wording_whose_format_cannot_be_read_must_be_text(name):
    path = Path(__file__).with_name("workbooks") / name
    assert read_table(path, required=["id"], wording="town").frame["town"].iloc[0] == "Peñasco"
    with pytest.raises(InputError, match=r"cell [A-Z]5 holds a number or a date.*\.xlsx or CSV"):
        read_table(path, required=["id"], wording="share")
