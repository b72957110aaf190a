"""Read a large run's replies on several processors. The workers import only the reader."""

from collections.abc import Iterable, Iterator

from llms.replies.choice import Reading, read_reply

# A reply, the options as they were shown, and whether the reply was cut short.
Shown = tuple[str, tuple[str, ...], bool]

LEAST_REPLIES = 20_000  # Fewer are read before the workers have started.
_MOST_WORKERS = 4
_IN_A_BATCH = 1000


def read_in_parallel(replies: Iterable[Shown]) -> Iterator[tuple[Shown, Reading]]:
    """Yield each of the replies with its reading, in their order."""
    from joblib import Parallel, cpu_count, delayed

    every = list(replies)
    batches = [every[first : first + _IN_A_BATCH] for first in range(0, len(every), _IN_A_BATCH)]
    workers = Parallel(min(cpu_count(), _MOST_WORKERS), return_as="generator", batch_size=1)
    for batch, readings in zip(batches, workers(map(delayed(_read), batches)), strict=True):
        yield from zip(batch, readings, strict=True)


def _read(batch: list[Shown]) -> list[Reading]:
    return [read_reply(reply, options, cut_short=cut_short) for reply, options, cut_short in batch]
