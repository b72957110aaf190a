"""Extract the article in a web page, without its menus and scripts."""

import re
from datetime import date

import trafilatura
from lxml import etree, html

from items.sources.text import Extracted, decode
from tabular.errors import InputError

_DECLARED = re.compile(rb"<meta\b[^>]{0,500}?charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
# The HTML standard reads these labels as Windows-1252, and pages rely on it.
_WINDOWS_1252 = {"iso-8859-1", "latin1", "us-ascii", "ascii"}


def parse(data: bytes, name: str, charset: str) -> Extracted:
    """Extract a page's article, with its title, outlet and date."""
    if not charset and (declared := _DECLARED.search(data)):
        charset = declared[1].decode()
    page = decode(data, name, "windows-1252" if charset.lower() in _WINDOWS_1252 else charset)
    # At its usual limits, the parser drops whatever follows deeply nested tags.
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    tree = html.document_fromstring(page.encode(), parser)
    if parser.error_log.filter_from_level(etree.ErrorLevels.FATAL):
        raise InputError(f"{name} is too tangled to be read whole; paste its text instead.")
    found = trafilatura.bare_extraction(
        tree,
        with_metadata=True,
        include_comments=False,
        favor_recall=True,
        # The wider search takes any year on the page, such as a copyright's, for the date.
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if not isinstance(found, trafilatura.settings.Document) or not found.text:
        raise InputError(
            f"{name} has no article text, perhaps because a script fills it in; "
            "paste the text instead."
        )
    published_on = date.fromisoformat(found.date) if found.date else None
    return Extracted(found.title or "", found.text, found.sitename or "", published_on)
