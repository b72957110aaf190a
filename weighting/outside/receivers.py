"""What lower packages need to know of imports."""

from coins import books
from coins.models import Scheme
from surveys import finishing
from surveys.models import Respondent


@books.earner
def coins_not_earned(scheme: Scheme) -> int:
    """The survey counts every finished block, but imported people have no wallets."""
    imported = Respondent.objects.filter(link__answer_import__study=scheme.study_id)
    return -sum(map(scheme.earned, finishing.by_person(imported)))
