import io
import sys
import zipfile
import zlib
from datetime import date

import pypdf
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from items.sources import limits
from items.sources.extraction import read_source
from items.sources.text import Extracted
from tabular.errors import InputError
from tests.items.sources.documents import PARAGRAPHS, PICTURE, article, line, pdf, word

W = nsdecls("w")


@pytest.fixture
def read(tmp_path):
    def read_bytes(name, data):
        path = tmp_path / "upload"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_source(path, name)

    return read_bytes


def encrypted(password):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(line("Minutes of the board"))))
    writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def test_text_reads_the_same_as_windows_saves_it(read):
    clean = read("Pier.txt", "Café\n\n<b>rent</b>")
    assert clean == Extracted("Pier", "Café\n\n<b>rent</b>")
    assert read("Pier.TXT", "\ufeffCafé\r\n\r\n<b>rent</b>\r\n\x1a") == clean


def test_markdown_is_titled_by_its_heading(read):
    assert read("a.md", "\n# Pier rents\n\nThey rose.").title == "Pier rents"


def test_a_page_gives_its_article_and_facts(read):
    head = (
        '<meta property="og:site_name" content="Harbour Notes">'
        '<meta property="article:published_time" content="2021-01-26T10:00:00Z">'
    )
    found = read("a.html", article(head=head))
    assert found.text.split("\n") == PARAGRAPHS
    assert (found.title, found.outlet) == ("Pier rents", "Harbour Notes")
    assert found.published_on == date(2021, 1, 26)


def test_a_copyright_year_is_not_taken_for_a_date(read):
    assert read("a.html", article()).published_on is None


def test_a_page_is_read_in_the_encoding_that_it_declares(read):
    page = article(head='<meta charset="ISO-8859-1">').encode("cp1252")
    assert read("a.html", page).text.split("\n") == PARAGRAPHS


def test_text_after_deeply_nested_tags_is_kept(read):
    nested = "<div>" * 300 + PARAGRAPHS[0] + "</div>" * 300
    assert PARAGRAPHS[2] in read("a.html", article([nested, *PARAGRAPHS[1:]])).text


def test_a_pdf_gives_every_page_and_says_which_it_could_not_read(read):
    found = read("a.pdf", pdf(line("Café rents"), PICTURE, line("The end")))
    assert found.text == "Café rents\n\n[Page 2 is a picture, which was not read.]\n\nThe end"


def test_a_pdf_that_opens_without_a_password_is_read(read):
    assert read("a.pdf", encrypted("")).text == "Minutes of the board"


def test_word_gives_tables_insertions_and_notes_in_order(read):
    def change(document):
        table = document.add_table(2, 2)
        table.cell(0, 0).merge(table.cell(0, 1)).text = "Rents"
        table.cell(1, 0).text = "North"
        table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "£40"
        last = document.add_paragraph("It was ")._p
        last.append(parse_xml(f"<w:del {W}><w:r><w:delText>lost</w:delText></w:r></w:del>"))
        last.append(parse_xml(f"<w:ins {W}><w:r><w:t>carried.</w:t></w:r></w:ins>"))
        note = f"<w:footnotes {W}><w:footnote><w:p><w:r><w:t>By one vote.</w:t></w:r></w:p>"
        blob = f"{note}</w:footnote></w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, blob)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    found = read("Minutes.docx", word("Opening", change=change))
    assert found.text == "Opening\n\nRents\nNorth | £40\n\nIt was carried.\n\nBy one vote."
    assert found.title == "Minutes"


def zip_bomb():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("word/document.xml", bytes(limits.UNPACKED_BYTES + 1))
    return saved.getvalue()


def second_page_damaged():
    def pack(content):
        packed = zlib.compress(content)
        return packed[:12] + bytes(20) + packed[32:] if b"second" in content else packed

    return pdf(line("The first page"), line("The second page, which matters as much"), pack=pack)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_text_as_windows_saves_it_is_read(read, encoding):
    assert read("a.txt", "One\nCafé".encode(encoding)).text == "One\nCafé"


REFUSALS = [
    ("a.txt", lambda: b"", "is empty"),
    ("a.txt", lambda: " \n\n", "holds no text"),
    ("a.txt", lambda: "One\nМосква".encode("cp1251"), r"not text in UTF-8.* \(see line 2\)"),
    ("a.txt", lambda: "Rents".encode("utf-16-le"), "zero bytes"),
    ("a.txt", lambda: b"\x01\x02\x03", "binary"),
    ("a.txt", lambda: "a" * (limits.CHARACTERS + 1), "limit of 1,000,000 characters"),
    ("a.txt", lambda: bytes(limits.FILE_BYTES + 1), "limit of 25 MB"),
    ("a.doc", lambda: b"x", "save it as .docx"),
    ("a.png", lambda: b"x", "not in a format"),
    ("a.html", lambda: "<html><script>render()</script></html>", "no article text"),
    ("a.pdf", lambda: pdf(PICTURE, PICTURE + b" " + line("Scanned, page 2")), "is a scan"),
    ("a.pdf", lambda: encrypted("secret"), "is encrypted"),
    ("a.pdf", lambda: pdf(line("\x01\x02\x03\x04 a")), "letters cannot be read"),
    ("a.pdf", lambda: pdf(line("Cut off"))[:300], "may be damaged"),
    ("a.pdf", second_page_damaged, "damaged"),
    ("a.pdf", lambda: pdf(*[b""] * (limits.PDF_PAGES + 1)), "limit of 1,000 pages"),
    ("a.pdf", lambda: pdf(b" " * (limits.UNPACKED_BYTES + 1)), "unpacks to"),
    ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "has a password"),
    ("a.docx", lambda: b"Just text", "may be damaged"),
    ("a.docx", word, "holds no text"),
    ("a.docx", zip_bomb, "limit of 100 MB"),
]


@pytest.mark.parametrize(("name", "build", "cause"), REFUSALS)
def test_what_cannot_be_read_whole_is_refused_with_its_cause(read, name, build, cause):
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read(name, build())


def test_a_pdf_that_takes_too_long_is_stopped_and_the_next_is_read(read, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "READING_SECONDS", 1)
        with pytest.raises(InputError, match="limit of 1 seconds"):
            read("a.pdf", pdf(*[b"q Q " * 200_000] * 50))
    assert read("a.pdf", pdf(line("Next"))).text == "Next"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
def test_a_document_that_swells_in_memory_is_stopped(read):
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(word("Small"))) as small,
        zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as large,
    ):
        for name in small.namelist():
            swollen = b"<w:body>" + b"<w:p/>" * 15_000_000
            large.writestr(name, small.read(name).replace(b"<w:body>", swollen))
    with pytest.raises(InputError, match="limit of 500 MB of memory"):
        read("a.docx", saved.getvalue())


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt does not exist"):
        read_source(tmp_path / "gone.txt")
