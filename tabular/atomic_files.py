"""Build output aside and move it into place when it is whole."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tabular.errors import InputError


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same name, which replaces `path` if the block succeeds."""
    with _scratch(path) as scratch:
        _require_room_for_file(path)
        yield scratch / path.name
        _move(scratch / path.name, path.resolve())


@contextmanager
def staged_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files go into `path` if the block succeeds.

    They replace files of the same name. Whatever else `path` holds is left alone.
    """
    with _scratch(path) as scratch:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, but the output needs a folder.")
        # The scratch folder is private, whereas this one gets the user's usual permissions.
        staged = scratch / "output"
        staged.mkdir()
        yield staged
        if not path.exists():
            _move(staged, path.resolve())
            return
        files = [file.relative_to(staged) for file in staged.rglob("*") if file.is_file()]
        for file in files:
            _require_room_for_file(path / file)
        for file in files:
            _move(staged / file, path / file)


@contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    """A temporary folder on the same disk as `path`, since only there is a move atomic."""
    try:
        target = path.resolve()
        nearest = next(folder for folder in (target, *target.parents) if folder.is_dir())
        with tempfile.TemporaryDirectory(prefix=".civiq-", dir=nearest) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


def _require_room_for_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} cannot be written: it exists and is not a file.")


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
