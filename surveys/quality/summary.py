"""Count rounded totals of the flags, in the worker, for the Quality page."""

from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef
from django.utils import timezone

from studies.models import Study
from surveys.dashboard import cells
from surveys.models import Block
from surveys.quality import settings
from surveys.quality.models import FlagSummary
from surveys.quality.rules import PRESETS, Rules

if TYPE_CHECKING:
    from surveys.quality.study_flags import Judged


def is_due(study: Study) -> bool:
    """Tell whether the rules or checks changed, or ten more people finished a block."""
    stored = FlagSummary.objects.filter(study=study).first()
    if stored and stored.basis != settings.basis_of(study):
        return True
    return _finishers(study) >= (stored.finishers if stored else 0) + cells.BATCH


def remake(study: Study, judged: "Judged", basis: dict[str, Any]) -> None:
    """Count the flags under the study's rules and under each preset, and store the totals.

    `basis` is read before judging, so that a change meanwhile makes this due again.
    """
    from surveys.quality import flags, study_flags

    usual = judged.evidence
    if judged.rules not in PRESETS.values():  # which all measure speed and runs alike
        usual = study_flags.evidence_of(study, judged.answers, Rules())
    by_preset = {
        name: flags.flag(usual.people, rules).any(axis="columns") for name, rules in PRESETS.items()
    }
    counts = judged.flags.assign(people=True, flagged=judged.flags.any(axis="columns"), **by_preset)
    pilots = study.respondents.filter(link__wave__is_pilot=True).values_list("pk", flat=True)
    is_pilot = counts.index.isin(list(pilots))
    samples = {
        name: {column: cells.shown(int(count)) for column, count in rows.sum().items()}
        for name, rows in (("main", counts[~is_pilot]), ("pilot", counts[is_pilot]))
        if len(rows)
    }
    checks = {
        str(revision): [cells.shown(int(tried)), cells.shown(int(failed))]
        for revision, tried, failed in judged.evidence.checks.itertuples()
    }
    facts = {
        "made_on": timezone.localdate(),
        "finishers": _finishers(study),
        "basis": basis,
        "has_simulated": study.respondents.filter(simulated=True).exists(),
        "samples": samples,
        "checks": checks,
    }
    FlagSummary.objects.update_or_create(study=study, defaults=facts)


def _finishers(study: Study) -> int:
    finished = Block.objects.filter(respondent=OuterRef("pk"), is_finished=True)
    return study.respondents.filter(Exists(finished)).count()
