"""What lower packages need to know of the survey."""

from coins import books
from coins.models import Scheme
from surveys import finished_blocks
from surveys.models import Respondent, Tombstone


@books.earner
def coins_earned(scheme: Scheme) -> int:
    counts = [
        *finished_blocks.by_person(Respondent.objects.filter(study=scheme.study_id)),
        *Tombstone.objects.filter(study=scheme.study_id).values_list("finished_blocks", flat=True),
    ]
    return sum(map(scheme.earned, counts))
