from typing import Any

from django.dispatch import receiver

from studies import closing, jobs
from studies.models import Job, Study, User
from surveys import sql
from surveys.models import Ticket, Wave
from surveys.setup import fielding

PEOPLE_AT_ONCE = 20  # Other studies' respondents wait for each batch.


@receiver(closing.closed)
def end_fieldwork(study: Study, by: User | None, **_: Any) -> None:
    for wave in study.waves.all():
        fielding.set_state(wave=wave, state=Wave.State.CLOSED, by=by)
    Ticket.objects.filter(link__wave__study=study).delete()


@receiver(closing.forgetting)
def delete_respondents(study: Study, job: Job, **_: Any) -> None:
    people = list(study.respondents.values_list("pk", flat=True))
    for start in range(0, len(people), PEOPLE_AT_ONCE):
        jobs.report(job, "Deleting respondents", done=start, total=len(people))
        with sql.writing():
            study.respondents.filter(pk__in=people[start : start + PEOPLE_AT_ONCE]).delete()
    sql.empty_log()
