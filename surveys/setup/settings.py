"""Read and change a survey's block size, checks, comprehension share, sizes and screener."""

from dataclasses import dataclass, fields

from django.db import transaction

from items.kinds import CHECKS, KINDS, USUAL
from items.kinds.base import Kind
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.assignment import wanted
from surveys.kinds import FIELDED
from surveys.models import Survey
from surveys.setup import stale_forms

# A block under five has no room for a consistency pair.
BLOCK_SIZES = (5, 30)
CHECK_PERCENTS = (0, 30)
COMPREHENSION_PERCENTS = (0, 100)
MOST_SCREENERS = 10
LONGEST_SCREENER = 200


@dataclass(frozen=True)
class Settings:
    block_size: int
    check_rate: float
    wanted_size: int
    screener: list[str]
    kind_sizes: dict[str, int]  # of the kinds that do not want their usual size
    comprehension_share: float

    @classmethod
    def of(cls, study: Study) -> "Settings":
        stored = Survey.objects.get(study=study)
        return cls(**{field.name: getattr(stored, field.name) for field in fields(cls)})

    @property
    def highest_check_percent(self) -> float:
        """Return the highest rate of checks, given that a block holds at most one of each kind."""
        return 100 * len(CHECKS) / self.block_size


def missing_checks(study: Study) -> list[Kind]:
    """Return the kinds of check of which the study has none in the field."""
    live = study.tallies.filter(is_live=True, kind__in=CHECKS).values_list("kind", flat=True)
    found = set(live.distinct())
    return [KINDS[name] for name in CHECKS if name not in found]


@transaction.atomic
def change(*, study: Study, settings: Settings, seen: str | None = None, by: User | None) -> None:
    """Store new settings, unless they are out of bounds or the form is stale."""
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    before = Settings.of(study)
    if changed := stale_forms.changes(before, settings):
        stale_forms.require_fresh(before, seen)
        _check(settings)
        sizes = {kind: settings.kind_sizes.get(kind) for kind in FIELDED}
        wanted.set_sizes(study=study, sizes=sizes | {USUAL: settings.wanted_size}, by=by)
        if rest := {name: changed[name] for name in changed.keys() - {"wanted_size", "kind_sizes"}}:
            Survey.objects.filter(study=study).update(**rest)
            audit.record("survey.changed", study, study=study, by=by, **rest)


def _check(settings: Settings) -> None:
    for name, value, (low, high) in (
        ("Questions in a block", settings.block_size, BLOCK_SIZES),
        ("The percentage of checks", round(100 * settings.check_rate, 6), CHECK_PERCENTS),
        (
            "The percentage asked about comprehension",
            100 * settings.comprehension_share,
            COMPREHENSION_PERCENTS,
        ),
        ("The number of screener questions", len(settings.screener), (1, MOST_SCREENERS)),
    ):
        if not low <= value <= high:
            raise Refused(f"{name} must be from {low} to {high:,}.")
    for number, question in enumerate(settings.screener, start=1):
        if len(question) > LONGEST_SCREENER:
            raise Refused(f"Shorten screener question {number} to {LONGEST_SCREENER} characters.")
