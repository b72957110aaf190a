"""Read people's written answers for a release. They stay in memory."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from governance.releases.models import Release
from items.kinds.prompt import KIND
from scoring.kinds.open_text import limits
from studies.errors import Refused
from surveys import keys
from surveys.models import Answer
from tabular.smallest_cell import SMALLEST_CELL
from weighting.dataset import DatasetItem
from weighting.runs.membership import weights_in


@dataclass(frozen=True, repr=False)
class Written:
    text: str
    item_id: str
    writer: int
    weight: float
    demographics: dict[str, str]


def written_for(release: Release, items: Sequence[DatasetItem]) -> list[Written]:
    """Return the written answers from which a release's codebook is built.

    They are in the study's own language, by those whom its weighting run counted and who remain.
    """
    study = release.study
    prompts = {(item.item_id, item.text) for item in items if item.kind == KIND.name}
    if not prompts:
        raise Refused(f"{release} has no open prompt. Field some, and make a new release.")
    weights = weights_in(release.run.folder).to_dict()
    answers = Answer.objects.filter(
        item__study=study,
        item__kind=KIND.name,
        status=Answer.Status.ANSWERED,
        translation=None,
        block__wave__is_pilot=False,
    )
    written = [
        Written(str(each.value), each.item.code, person.pk, weight, person.demographics or {})
        for each in answers.select_related("item", "revision", "respondent").order_by("pk")
        if (each.item.code, each.revision.text) in prompts
        for person in [each.respondent]
        if (weight := weights.get(keys.exported_id(person.pk, simulated=person.simulated)))
    ]
    if (writers := len({each.writer for each in written})) < SMALLEST_CELL:
        raise Refused(
            f"{writers} of the people in {str(release).lower()} wrote an answer, and a codebook "
            f"needs {SMALLEST_CELL}. Collect more, and make a new release."
        )
    return _within_limits(written)


def _within_limits(written: list[Written]) -> list[Written]:
    random.Random(0).shuffle(written)
    del written[limits.MOST_TEXTS :]
    excess = sum(len(each.text) for each in written) - limits.MOST_CHARACTERS
    while excess > 0:
        excess -= len(written.pop().text)
    return written
