"""Keep text from running as a formula when a CSV file is opened in a spreadsheet.

Such text is written behind an apostrophe. Text that already looks guarded gets one more, so
that taking one off always gives back the original.
"""

import pyarrow as pa
import pyarrow.compute as pc

from tabular.cells import TEXT

_FORMULA = r"['\s]*[=+\-@]"
_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?([eE][+-]?\d+)?$"


def guard(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before each text that a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(column, f"^{_FORMULA}")
    if not pc.any(risky).as_py():
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, _SIGNED_NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column).cast(TEXT)


def unguard(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Take off the apostrophes that `guard` put on."""
    if not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, f"^'({_FORMULA})", r"\1", max_replacements=1)
