"""Work out places and tallies afresh from the respondents and answers that they stand for."""

from collections import Counter

from django.db import transaction
from django.db.models import Count, F, Q, Sum

from studies.models import Study
from surveys import sql
from surveys.models import Answer, Level, Respondent


@transaction.atomic
def recount_places(study: Study) -> None:
    """Set each level's count of places from the respondents who hold or reserve one."""
    sql.lock_survey(study.pk)
    placed = study.respondents.filter(place__in=[Respondent.Place.RESERVED, Respondent.Place.HELD])
    taken = Counter(
        pair
        for said in placed.values_list("demographics", flat=True)
        for pair in (said or {}).items()
    )
    for level in Level.objects.filter(stratum__study=study).select_related("stratum"):
        Level.objects.filter(pk=level.pk).update(taken=taken[level.stratum.name, level.label])


@transaction.atomic
def recount_tallies(study: Study) -> None:
    """Set each wording's tally from its answers and its leased questions."""
    sql.lock_survey(study.pk)
    counted = Q(status=Answer.Status.ANSWERED) | Q(block__lease__isnull=False)
    weight = F("block__weight")
    sums = (
        Answer.objects.filter(counted, respondent__study=study, block__weight__gt=0)
        .values_list("revision")
        .annotate(count=Count("pk"), total=Sum(weight), squares=Sum(weight * weight))
    )
    study.tallies.update(answers=0, weights=0, squares=0, size=0)
    sql.run_each(
        "UPDATE surveys_tally SET answers = %s, weights = %s, squares = %s, size = %s"
        " WHERE revision_id = %s",
        ((count, total, squares, total**2 / squares, pk) for pk, count, total, squares in sums),
    )
