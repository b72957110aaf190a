"""Tell the coin books, which cannot import the survey, how many coins were earned."""

from coins import books
from coins.models import Scheme
from surveys import finished_blocks
from surveys.models import Respondent, Tombstone


@books.earner
def coins_earned(scheme: Scheme) -> int:
    """Sum the coins earned under a scheme, with those of people who withdrew."""
    counts = [
        *finished_blocks.by_person(Respondent.objects.filter(study=scheme.study_id)),
        *Tombstone.objects.filter(study=scheme.study_id).values_list("finished_blocks", flat=True),
    ]
    return sum(map(scheme.earned, counts))
