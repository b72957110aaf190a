"""Confirm a planned import, or ask for one to be removed. Jobs do the rest."""

import secrets
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import transaction

from items.models import Item
from studies import audit, closing
from studies.errors import Refused
from studies.models import Study, User
from surveys import sql
from surveys.models import Link, Wave
from tabular.folding import fold
from tabular.staging import staged_file
from weighting.outside import access, plans
from weighting.outside.models import Import
from weighting.outside.plans import Plan

LONGEST_NAME, LONGEST_STATEMENT = 80, 5_000


@dataclass(frozen=True)
class Statement:
    name: str
    source: str
    consent: str

    def check(self) -> None:
        if not all(text.strip() for text in asdict(self).values()):
            raise Refused(
                "Name the import, and say where its answers come from and on what consent."
            )
        if len(self.name) > LONGEST_NAME or not self.name.isprintable():
            raise Refused(f"A name is one line of at most {LONGEST_NAME} characters.")
        if max(len(self.source), len(self.consent)) > LONGEST_STATEMENT:
            raise Refused(f"A statement takes at most {LONGEST_STATEMENT:,} characters.")


@transaction.atomic
def confirm(
    *, study: Study, plan: Plan, folder: Path, statement: Statement, by: User | None
) -> Import:
    """Record the import of the plan in `folder`, or return the one that has its respondents."""
    access.IMPORT.require(by, study)
    sql.lock_survey(study.pk)
    if plan.preview.problems:
        raise Refused(plan.preview.problems[0])
    if twin := Import.twin(study, plan.digest, plan.fingerprint):
        return twin
    closing.require_open(study)
    statement.check()
    _require_fresh(study, plan)
    title = f"Import: {statement.name}"
    if fold(title) in map(fold, study.waves.values_list("name", flat=True)):
        raise Refused(f"There is already an import called {statement.name}. Choose another name.")
    link = study.waves.create(name=title, state=Wave.State.CLOSED).links.create(
        slug=f"import-{secrets.token_hex(6)}",
        name=title,
        is_paused=True,
        exclusion=Link.BEING_STORED,
    )
    made = Import.objects.create(
        study=study,
        **asdict(statement),
        made_by=by,
        link=link,
        digest=plan.digest,
        fingerprint=plan.fingerprint,
        people=plan.people,
        simulated=plan.simulated,
        answers=plan.answers,
        reading={"preview": asdict(plan.preview.for_the_record()), "left_out": plan.left_out},
    )
    with staged_file(made.rows) as copy:
        shutil.copyfile(plan.rows_in(folder), copy)
    told = {"source": made.source, "consent": made.consent}
    audit.record("import.confirmed", made, study=study, by=by, **told)
    return made


@transaction.atomic
def condemn(*, made: Import, by: User | None) -> None:
    """Take an import out of all results at once, and mark it for deletion."""
    access.IMPORT.require(by, made.study)
    sql.lock_survey(made.study_id)
    made.refresh_from_db(fields=["state", "link"])
    if made.state in (Import.State.STORING, Import.State.STORED):
        made.state = Import.State.REMOVING
        made.save(update_fields=["state"])
        Link.objects.filter(answer_import=made).update(exclusion=Link.BEING_REMOVED)
        audit.record("import.removal_started", made, study=made.study, by=by)


def _require_fresh(study: Study, plan: Plan) -> None:
    approved = study.items.filter(status=Item.Status.APPROVED)
    current = set(approved.values_list("current_revision", flat=True))
    if plans.levels_of(study) != plan.levels or not current.issuperset(plan.revisions):
        raise Refused("The study’s strata or items have changed since. Read the files again.")
