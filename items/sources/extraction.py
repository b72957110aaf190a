"""Turn a file into a source's plain text."""

from pathlib import Path

from items.sources import limits, parser_subprocess
from items.sources.text import Extracted, decode, one_line, opening_of, tidy
from tabular.errors import InputError
from tabular.limits import MB

_FORMS = {
    ".txt": "text",
    ".md": "text",
    ".markdown": "text",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".docx": "word",
}
SUFFIXES = tuple(_FORMS)


def read_source(path: Path, name: str | None = None) -> Extracted:
    """Read a file's text and facts.

    `name` stands for the file in messages, and its suffix gives the format.
    """
    shown = name or path.name
    try:
        if not path.is_file():
            fault = "is not a file" if path.exists() else "does not exist"
            raise InputError(f"{name or path} {fault}.")
        check_file(shown, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name or path} cannot be read: {error.strerror}.") from error
    return extract(data, _FORMS[Path(shown).suffix.lower()], shown, untitled=Path(shown).stem)


def check_file(name: str, size: int) -> None:
    """Refuse what can be refused without opening the file."""
    suffix = Path(name).suffix.lower()
    if suffix == ".doc":
        raise InputError(f"{name} is in Word's old format; save it as .docx.")
    if suffix not in _FORMS:
        raise InputError(
            f"{name} is not in a format that can be read; "
            "save it as .txt, .md, .html, .pdf or .docx."
        )
    if not size:
        raise InputError(f"{name} is empty.")
    if size > limits.FILE_BYTES:
        raise InputError(f"{name} is over the limit of {limits.FILE_BYTES // MB} MB.")


def extract(
    data: bytes, form: str, name: str, *, charset: str = "", untitled: str = ""
) -> Extracted:
    """Turn a document's bytes into tidy text and facts. Any format but text is parsed apart."""
    if form == "text":
        text = decode(data, name, charset).lstrip()
        found = Extracted(opening_of(text) if text.startswith("# ") else "", text)
    else:
        found = parser_subprocess.parse(form, data, name, charset)
    text = tidy(found.text, name)
    return Extracted(
        one_line(found.title.strip() or untitled or opening_of(text), limits.TITLE_CHARACTERS),
        text,
        one_line(found.outlet, limits.OUTLET_CHARACTERS),
        found.published_on,
    )
