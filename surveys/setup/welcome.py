"""Change the words with which the survey welcomes people."""

from dataclasses import asdict, dataclass

from django.db import transaction

from studies import audit
from studies.models import Study, User
from surveys import access, sql
from surveys.models import Survey
from surveys.setup import stale_forms

# The whole welcome has to fit a small screen.
LONGEST_PART = 300


@dataclass(frozen=True)
class Words:
    """Hold the study's own words. Built-in ones stand in for any that are blank."""

    asker: str = ""
    purpose: str = ""
    benefit: str = ""

    @classmethod
    def of(cls, study: Study) -> "Words":
        survey = Survey.objects.get(study=study)
        return cls(survey.asker, survey.purpose, survey.benefit)


@transaction.atomic
def reword(*, study: Study, words: Words, seen: str | None = None, by: User | None) -> None:
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    if (before := Words.of(study)) != words:
        stale_forms.require_fresh(before, seen)
        Survey.objects.filter(study=study).update(**asdict(words))
        changed = stale_forms.changes(before, words)
        audit.record("welcome.reworded", study, study=study, by=by, **changed)
