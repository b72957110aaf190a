"""Keep one vector for the present wording of each item that is not rejected."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from items.models import Item, Revision
from items.similar import lexical, methods
from items.similar.models import Method, Vector
from llms import embeddings
from studies.models import Study

BATCH = 500
_STORED = np.dtype("<f2")

# Hears the step, how much of it is done, and its size.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Stored:
    revisions: list[int]
    matrix: np.ndarray


def embed(texts: Sequence[str], method: Method) -> np.ndarray:
    """Return a vector for each text, by the given method."""
    if method == Method.MEANING:
        return embeddings.embed(texts, methods.model_folder())
    return lexical.embed(texts)


def text_of(text: str, options: Sequence[str], answer: int | None) -> str:
    """Return the text by which an item is compared: its question, and its key if it has one.

    A scale says nothing about its item, but a key tells two like questions apart.
    """
    return f"{text} {options[answer - 1]}" if answer else text


def refresh(study: Study, method: Method, progress: Progress) -> None:
    """Store the vectors that are missing, and drop those that are out of date.

    Each batch is stored as it is made, so a job that starts again repeats one at most.
    """
    live = study.items.exclude(status=Item.Status.REJECTED)
    if study.vectors.exclude(method=method).exists():
        embed(["A damaged model must fail before the earlier results are dropped."], method)
        with transaction.atomic():
            study.vectors.exclude(method=method).delete()
            study.similar_pairs.filter(kept_by=None).delete()
    study.vectors.exclude(revision__in=live.values("current_revision")).delete()
    without = live.filter(current_revision__vector=None).order_by("pk")
    missing = list(without.values_list("current_revision", flat=True))
    for start in range(0, len(missing), BATCH):
        revisions = Revision.objects.filter(pk__in=missing[start : start + BATCH]).order_by("pk")
        batch = list(revisions.values_list("pk", "text", "options", "answer"))
        rows = embed([text_of(*each[1:]) for each in batch], method).astype(_STORED)
        new = (
            Vector(study=study, revision_id=pk, method=method, numbers=row.tobytes())
            for (pk, *_), row in zip(batch, rows, strict=True)
        )
        Vector.objects.bulk_create(new, ignore_conflicts=True)
        progress("Reading new wordings", start + len(batch), len(missing))


def load(study: Study, method: Method) -> Stored:
    """Return the study's vectors, in the order in which they were stored."""
    revisions, numbers = [], bytearray()
    vectors = study.vectors.filter(method=method).order_by("pk")
    for revision, row in vectors.values_list("revision", "numbers").iterator():
        revisions.append(revision)
        numbers += row
    width = embeddings.DIMENSIONS if method == Method.MEANING else lexical.DIMENSIONS
    return Stored(revisions, np.frombuffer(numbers, _STORED).reshape(-1, width).astype(np.float32))
