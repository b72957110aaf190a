"""What is wrong with the rows of an items table, gathered so that one pass can mend them."""

from tabular.errors import InputError
from tabular.messages import quoted

MOST_SHOWN = 5


class Fault(Exception):
    """What is wrong with a row, said without the file's name, the row's number or its id."""


class Faults:
    def __init__(self, file: str) -> None:
        self.file = file
        self.by_row: dict[int, str] = {}

    def add(self, row: int, item_id: str, fault: object) -> None:
        self.by_row.setdefault(row, f"item {quoted(item_id)} {fault}")

    def raise_any(self) -> None:
        if not self.by_row:
            return
        shown = [f"{row}: {self.by_row[row]}." for row in sorted(self.by_row)[:MOST_SHOWN]]
        total = f" In all, {len(self.by_row):,} rows are wrong." * (len(self.by_row) > MOST_SHOWN)
        raise InputError(f"{self.file}, row {' Row '.join(shown)}{total}")


def check_length(column: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise Fault(f"has {len(text):,} characters in {column}, and the limit is {limit:,}")
