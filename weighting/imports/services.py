"""Confirm, correct or condemn an import, or withdraw one of its people. Jobs do the rest."""

import secrets
import shutil
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from django.db import transaction

from items.models import Item
from studies import audit, closing
from studies.errors import Refused
from studies.models import Study, User
from surveys import keys, signals, sql
from surveys.models import Link, Respondent, Wave
from surveys.respondent.withdrawal import withdraw, withdrawn_among
from tabular.atomic_files import staged_file
from tabular.label_match import fold, whole
from weighting import access
from weighting.imports import field_dates, person_keys, plans
from weighting.imports.models import Import
from weighting.imports.plans import Plan

LONGEST_NAME, LONGEST_STATEMENT = 80, 5_000


@dataclass(frozen=True)
class Statement:
    """State where an import's answers come from, and on what consent.

    The source and the dates go on data cards. The dates are empty where they are unknown.
    """

    name: str
    source: str
    consent: str
    fielded_from: str = ""
    fielded_to: str = ""

    def check(self, today: date) -> None:
        if not all(text.strip() for text in (self.name, self.source, self.consent)):
            raise Refused(
                "Name the import, and say where its answers come from and on what consent."
            )
        if len(self.name) > LONGEST_NAME or not self.name.isprintable():
            raise Refused(f"A name is one line of at most {LONGEST_NAME} characters.")
        if max(len(self.source), len(self.consent)) > LONGEST_STATEMENT:
            raise Refused(f"A statement takes at most {LONGEST_STATEMENT:,} characters.")
        field_dates.check(self.fielded_from, self.fielded_to, today)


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
    statement.check(study.today())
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
        knows_ids=True,
        people=plan.people,
        simulated=plan.simulated,
        answers=plan.answers,
        reading={
            "preview": asdict(plan.preview.for_the_record()),
            "left_out": plan.left_out,
            "design": plan.design,
        },
    )
    with staged_file(made.rows) as copy:
        shutil.copyfile(plan.rows_in(folder), copy)
    told = {"source": made.source, "consent": made.consent, "fieldwork": made.period}
    audit.record("import.confirmed", made, study=study, by=by, **told)
    return made


@transaction.atomic
def correct(
    *, made: Import, source: str, fielded_from: str, fielded_to: str, by: User | None
) -> None:
    """Change what later data cards say of an import. Published cards stay as they are."""
    access.IMPORT.require(by, made.study)
    Statement(made.name, source, made.consent, fielded_from, fielded_to).check(made.study.today())
    if (source, fielded_from, fielded_to) != (made.source, made.fielded_from, made.fielded_to):
        made.source, made.fielded_from, made.fielded_to = source, fielded_from, fielded_to
        made.save(update_fields=["source", "fielded_from", "fielded_to"])
        told = {"source": source, "fieldwork": made.period}
        audit.record("import.corrected", made, study=made.study, by=by, **told)


def withdraw_person(*, made: Import, person_id: str, by: User | None) -> None:
    """Delete the person who has this id in the import's file, or this row if it had no ids."""
    study, person_id = made.study, person_id.strip()
    access.IMPORT.require(by, study)
    if made.state != Import.State.STORED:
        raise Refused(f"{made} is {made.get_state_display().lower()}, so nobody was withdrawn.")
    if not made.knows_ids:
        raise Refused(
            f"{made} was stored without a trace of its ids. Remove it, import the same file "
            "again, and then withdraw the person."
        )
    by_id, by_row, by_whole = person_keys.possible_keys(
        study, [person_id, person_keys.row_name(made.digest, person_id), whole(person_id)]
    )
    imported = study.respondents.filter(link=made.link_id)
    # A file whose ids all end in .0 was read without that ending.
    if not imported.filter(pk__in=by_id).exists() and not withdrawn_among(study, by_id):
        by_id = by_whole
    if person := imported.filter(pk__in=by_id + by_row).first():
        withdraw(study=study, key=person.pk)
        if person.simulated:  # Files know a simulated person by an id of another form.
            exported_id = keys.exported_id(person.pk, simulated=True)
            signals.withdrawn.send(Respondent, study=study, exported_id=exported_id)
        # Neither the id nor the key is recorded.
        audit.record("import.person_withdrawn", made, study=study, by=by)
    elif not withdrawn_among(study, by_id + by_row):
        raise Refused(
            f"Nobody in {made} has that id. Write it exactly as in the file, and join several "
            "columns with a hyphen, as in 2016-9."
        )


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
    if plan.imports is None or Import.standing(study).exclude(pk__in=plan.imports).exists():
        raise Refused("Other answers were imported since. Read the files again.")
