"""Decode the text files that users bring."""

import codecs

from tabular.errors import InputError

# Excel's "CSV UTF-8", "Unicode Text" and plain "CSV". Left to choose among all encodings, the
# library garbles short files that it would otherwise refuse.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def as_utf8(data: bytes, name: str) -> bytes:
    """Return the text of the file called `name` in UTF-8, without a byte order mark."""
    advice = 'save it as UTF-8, which Excel calls "CSV UTF-8"'
    try:
        # The library judges by looks, and would take valid UTF-8 such as "≥65" for Windows-1252.
        data.decode()
    except UnicodeDecodeError as error:
        import charset_normalizer  # Most files never need it.

        match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
        if match is None:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name} is not text in UTF-8, UTF-16 or Windows-1252 (see line {line}); {advice}."
            ) from None
        data = str(match).encode()
    if b"\0" in data:
        raise InputError(f"{name} is not plain text (it holds zero bytes); {advice}.")
    return data.removeprefix(codecs.BOM_UTF8)
