"""Make the temporary folders in which a backup is put together or taken apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

PREFIX = ".copy-"


@contextmanager
def new() -> Iterator[Path]:
    """Yield a temporary folder, in the home folder if that exists, since a move there is atomic."""
    home = settings.CIVIQ_HOME
    with TemporaryDirectory(dir=home if home.is_dir() else None, prefix=PREFIX) as folder:
        yield Path(folder)


def folders() -> list[Path]:
    return list(settings.CIVIQ_HOME.glob(f"{PREFIX}*/"))
