"""Read the files, folders and URLs that a command names, and store them as sources."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from django.db import transaction

from items.sources.extraction import SUFFIXES, read_source
from items.sources.fetch import fetch
from items.sources.services import add_source
from items.sources.text import Extracted
from items.topics.limits import MAX_NAME_LENGTH
from items.topics.models import Topic
from items.topics.names import topics_named
from studies.models import Study
from tabular import formats
from tabular.errors import InputError

_TABLES = set(formats.SUFFIXES) - {".txt", ""}  # Those two are articles.
_ABOUT_THE_FOLDER = ("about", "readme", "license", "licence")

Found = tuple[Extracted, str]  # with its URL, if it has one
Note = Callable[[str], None]


def read_all(study: Study, names: Iterable[str], note: Note) -> list[Found]:
    """Read every source that the command names.

    What was named must be readable. What only lies in a folder is skipped with a note.
    """
    found = [each for name in dict.fromkeys(names) for each in _read(study, name, note)]
    if not found:
        raise InputError(f"There is no source to draft from; give {', '.join(SUFFIXES)} files.")
    return found


@transaction.atomic
def store(*, study: Study, found: list[Found], topic_name: str) -> tuple[Topic, list[int]]:
    """Store the sources under a topic, which is made if it is new, and return it and their keys."""
    name = " ".join(topic_name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"--topic needs a name of 1 to {MAX_NAME_LENGTH} printable characters.")
    Study.lock(study.pk)
    topic = topics_named(study, [name])[name]
    sources = {
        add_source(study=study, topics=[topic], url=url, by=None, **vars(extracted))[0].pk
        for extracted, url in found
    }
    return topic, sorted(sources)


def _read(study: Study, name: str, note: Note) -> Iterator[Found]:
    path = Path(name)
    if "://" in name:
        # A page changes a little between visits, and would then be drafted from twice.
        known = study.sources.filter(url=name).first()
        yield Extracted(known.title, known.text) if known else fetch(name), name
    elif path.is_dir():
        yield from _read_folder(path, note)
    elif path.suffix.lower() in _TABLES and path.exists():
        note(f"Skipped {path}: a table is no source.")
    else:
        yield read_source(path), ""


def _read_folder(folder: Path, note: Note) -> Iterator[Found]:
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        if is_hidden or path.is_dir():
            continue
        if path.suffix.lower() in _TABLES:
            note(f"Skipped {path}: a table is no source.")
        elif path.stem.lower() in _ABOUT_THE_FOLDER:
            note(f"Skipped {path}: it describes the folder; name it to draft from it.")
        else:
            try:
                yield read_source(path), ""
            except InputError as error:
                note(f"Skipped {path}: {error}")
