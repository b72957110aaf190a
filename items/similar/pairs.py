"""Bring a study's pairs up to date, comparing only what needs it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from django.db import transaction
from django.db.models import Q

from items.similar import methods, vectors
from items.similar.models import Method, Pair, Vector
from items.similar.neighbours import Neighbours, nearest_earlier
from studies.models import Study


def find_pairs(study: Study, method: Method, progress: vectors.Progress = lambda *_: None) -> None:
    """Pair new wordings, and those whose pairs are all decided while more were left out.

    So a group of any size is shown a few pairs at a time, until none is left.
    """
    vectors.refresh(study, method, progress)
    undecided = study.similar_pairs.filter(kept_by=None)
    undecided.filter(Q(earlier__vector=None) | Q(later__vector=None)).delete()
    unsettled = study.vectors.filter(is_settled=False)
    due = set(
        unsettled.exclude(revision__in=undecided.values("later")).values_list("revision", flat=True)
    )
    if not due:
        return
    stored = vectors.load(study, method)
    row_of = {revision: row for row, revision in enumerate(stored.revisions)}
    rows = [row for revision, row in row_of.items() if revision in due]
    paired = [row_of[pk] for pk in undecided.values_list("earlier", flat=True) if pk in row_of]
    blocks = nearest_earlier(
        stored.matrix,
        rows,
        threshold=methods.THRESHOLDS[method],
        taken=np.bincount(np.array(paired, int), minlength=len(row_of)),
        apart=_apart(study, row_of),
    )
    done = 0
    for block in blocks:
        _store(study, block, stored.revisions)
        done += len(block)
        progress("Comparing wordings", done, len(rows))


def _apart(study: Study, row_of: Mapping[int, int]) -> dict[int, list[int]]:
    """Return for each row the rows with which it is never paired.

    Twins are alike on purpose, and so are two wordings that someone chose to keep.
    """
    kept = study.similar_pairs.exclude(kept_by=None).values_list("earlier", "later")
    twins = study.items.exclude(twin=None).values_list("current_revision", "twin__current_revision")
    apart = defaultdict(list)
    for one, other in [*kept, *twins]:
        if one in row_of and other in row_of:
            apart[row_of[one]].append(row_of[other])
            apart[row_of[other]].append(row_of[one])
    return apart


@transaction.atomic
def _store(study: Study, block: Sequence[Neighbours], revisions: Sequence[int]) -> None:
    new = (
        Pair(study=study, earlier_id=revisions[row], later_id=revisions[each.row], likeness=cosine)
        for each in block
        for row, cosine in each.cosines.items()
    )
    Pair.objects.bulk_create(new, ignore_conflicts=True)
    settled = [revisions[each.row] for each in block if each.is_all]
    Vector.objects.filter(revision__in=settled).update(is_settled=True)
