"""Extract a Word document's text, with all changes accepted and its tables and notes."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from items.sources import limits
from items.sources.text import Extracted
from tabular.errors import InputError
from tabular.limits import check_unpacked

_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
# A text box is stored twice, the second time for old versions of Word.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}


def parse(data: bytes, name: str, charset: str) -> Extracted:
    """Extract a .docx file's text, and refuse one that is locked or in the old format."""
    if data.startswith(_OLD_CONTAINER):
        raise InputError(
            f"{name} has a password or is in Word's old format; save it as .docx with no password."
        )
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_unpacked(name, size, limits.UNPACKED_BYTES)
    try:
        document = docx.Document(io.BytesIO(data))
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise
    links = document.part.rels.values()
    notes = [parse_xml(link.target_part.blob) for link in links if link.reltype in _NOTES]
    blocks = (block for part in (document.element.body, *notes) for block in _blocks(part))
    # python-docx makes this title up for a file that has no properties.
    title = document.core_properties.title.replace("Word Document", "")
    return Extracted(title, "\n\n".join(filter(None, blocks)))


def _blocks(parent: Any) -> Iterator[str]:
    """Yield the text of each paragraph and table.

    python-docx's own text leaves out tracked insertions, content controls and text boxes.
    """
    for child in parent:
        if child.tag == qn("w:p"):
            yield _words(child).strip()
        elif child.tag == qn("w:tbl"):
            yield "\n".join(_blocks(child))
        elif child.tag == qn("w:tr"):
            yield " | ".join(_blocks(child))
        elif child.tag == qn("w:tc"):
            yield " ".join(filter(None, _blocks(child)))
        elif child.tag not in _UNSEEN:
            yield from _blocks(child)


def _words(element: Any) -> str:
    if element.tag in _UNSEEN:
        return ""
    if element.tag in (qn("w:t"), qn("m:t")):
        return element.text or ""
    if element.tag == qn("w:txbxContent"):
        return "\n" + "\n".join(_blocks(element)) + "\n"
    return _MARKS.get(element.tag) or "".join(map(_words, element))
