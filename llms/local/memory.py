"""Turn a lack of memory into one sentence."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from llms.local.errors import OutOfMemory

# Only CUDA's allocator has an exception of its own. The others raise a plain RuntimeError.
_EXHAUSTED = re.compile(
    r"out of memory|can(?:'t|not) allocate memory|not enough memory|bad_alloc"
    r"|invalid buffer size|ALLOC_FAILED",
    re.I,
)


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether an error says that the CPU's or a GPU's memory ran out."""
    if isinstance(error, RuntimeError | OSError):
        return bool(_EXHAUSTED.search(str(error)))
    return isinstance(error, MemoryError | OutOfMemory)


@contextmanager
def explained(name: str, device: object) -> Iterator[None]:
    """Raise OutOfMemory in place of an allocator's own error."""
    try:
        yield
    except (RuntimeError, OSError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise OutOfMemory(
            f"{name} ran out of memory on {device}; free some, or use a smaller model, a lower "
            "precision or another device."
        ) from error
