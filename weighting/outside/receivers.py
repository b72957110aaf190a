"""What lower packages need to know of imports."""

from django.db.models import Count

from coins import books
from coins.models import Scheme
from surveys.models import Block


@books.earner
def coins_not_earned(scheme: Scheme) -> int:
    """The survey counts every finished block, but imported people have no wallets."""
    imported = Block.objects.filter(respondent__link__answer_import__study=scheme.study_id)
    counts = imported.values_list("respondent").annotate(Count("pk"))
    return -sum(scheme.earned(count) for _, count in counts)
