"""Delete an import's respondents and answers, and give back their places and tallies."""

from django.db import transaction
from django.db.models import Count

from studies import audit
from studies.models import Job, Study
from surveys import batched_writes, erasure_record, keys, signals, sql
from surveys.assignment import tallies
from surveys.assignment.places import Sample
from surveys.closing.deletion import delete_people
from surveys.dashboard.models import Snapshot
from surveys.erasure_record import Facts
from surveys.models import Answer, Respondent, Wave
from surveys.quality.models import FlagSummary
from weighting.imports.models import Import
from weighting.imports.signals import removed
from weighting.runs.storage import forget_in_runs


def remove(made: Import, job: Job) -> None:
    if made.state != Import.State.REMOVING:
        return
    if made.link:
        with erasure_record.adding() as hashes:
            Facts(made.study.survey.salt, hashes).add_removal(made.link.slug)
    made.rows.unlink(missing_ok=True)
    people = Respondent.objects.filter(link=made.link_id)
    answers = dict(people.values_list("pk").annotate(Count("answers")))
    ids = [keys.exported_id(pk, simulated=own) for pk, own in people.values_list("pk", "simulated")]
    # Before, since a crash would lose the ids; and after, for a copy that was made meanwhile.
    _forget_copies(made.study, ids)
    for batch in batched_writes.batches(job, "Removing respondents", answers, made.people):
        _delete(made.study, batch)
    _forget_copies(made.study, ids)
    _finish(made, job)


def _forget_copies(study: Study, ids: list[str]) -> None:
    """A signal for each person would rewrite every run thousands of times."""
    if not ids:
        return
    forget_in_runs(study, ids)
    removed.send(Import, study=study, exported_ids=ids)
    # Stored exports go whole on any withdrawal.
    signals.withdrawn.send(Respondent, study=study, exported_id=ids[0])


@sql.writing()
def _delete(study: Study, batch: list[int]) -> None:
    sql.lock_survey(study.pk)
    people, sample = list(study.respondents.filter(pk__in=batch)), Sample.of(study.pk)
    for person in people:
        sample.shift(person.demographics or {}, -1)
    counted = Answer.objects.filter(respondent__in=batch).values_list("revision", "block__weight")
    tallies.reweigh((revision, weight, 0) for revision, weight in counted)
    delete_people(batch)


@transaction.atomic
def _finish(made: Import, job: Job) -> None:
    study = made.study
    sql.lock_survey(study.pk)
    removing = Import.objects.filter(pk=made.pk, state=Import.State.REMOVING)
    if not removing.update(state=Import.State.REMOVED, reading=None, fingerprint=""):
        return
    Wave.objects.filter(links=made.link_id).delete()
    # It would wait for more finishers than it last counted.
    FlagSummary.objects.filter(study=study).delete()
    # Remade on request, the counts by stratum would show who has come since. So they wait for
    # their next ten people, unless nobody is left.
    if not study.respondents.exists():
        Snapshot.objects.filter(study=study).delete()
    audit.record("import.removed", made, study=study, by=job.started_by)
