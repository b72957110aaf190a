"""Refuse an export that its format cannot hold, from counts alone and before any work."""

from django.db.models import Count, Q, QuerySet

from items.kinds import CHECKS, story
from items.models import Item
from studies.errors import Refused
from studies.models import Study
from surveys.kinds import LONG
from surveys.kinds.story import ATTITUDES
from surveys.models import Answer, Block
from tabular import limits
from weighting.exports.choices import Choice

EXCEL_ROWS = 1_048_575
# About what fits in the unpacked size up to which `civiq weigh` reads a workbook.
EXCEL_FILLED_CELLS = 4_000_000
# As in tabular.spss_stata_writer, which loads pandas and so stays out of the web process.
STATA_VARIABLES = 32_767
# The columns besides strata and items, weight included.
PERSON_COLUMNS = 10
# The most that a design adds, besides one for each margin.
DESIGN_COLUMNS = 5
ANSWER_COLUMNS = 16
BLOCKS_COUNTED_AT_ONCE = 10_000


def require_room(study: Study, choice: Choice, *, at_once: bool = False) -> None:
    """Refuse an export that would be late, empty or too large for its format.

    Only Excel limits the answers. With `at_once`, counting a great many is left to the job.
    """
    if study.is_forgetting:  # The deletion may be half done.
        raise Refused("The study’s last day has passed, so its answers can no longer be exported.")
    stored = Answer.objects.filter(respondent__study=study).exclude(status=Answer.Status.PENDING)
    if not stored.exists():
        raise Refused("Nobody has answered yet, so there is nothing to export.")
    is_counted = choice.format == "xlsx" and not (
        at_once and Block.objects.filter(wave__study=study)[BLOCKS_COUNTED_AT_ONCE:].exists()
    )
    items = study.items.exclude(approved_revision=None).exclude(status=Item.Status.REJECTED)
    questions = items.filter(kind=story.KIND.name).count() * (story.VALUES + story.CANDIDATES)
    run = study.weighting_runs.filter(number=choice.run).first() if choice.run else None
    of_design = DESIGN_COLUMNS + (len(run.summary["margins"]) if run else 0)
    check_size(
        choice,
        people=study.respondents.count(),
        strata=study.strata.count() + of_design,
        replicates=run.chosen.replicates if run else 0,
        items=items.exclude(kind__in=CHECKS).count() + questions,
        answers=_rows(stored) if is_counted else 0,
    )


def _rows(stored: QuerySet[Answer]) -> int:
    """Each of a story's questions is an item, with a row for each answer. Texts are left out."""
    is_story = Q(item__kind=story.KIND.name)
    counts = stored.aggregate(
        short=Count("pk", filter=~Q(item__kind__in=LONG)),
        attitudes=Count("pk", filter=is_story & Q(part=ATTITUDES)),
        selections=Count("pk", filter=is_story & ~Q(part=ATTITUDES)),
    )
    return (
        counts["short"]
        + counts["attitudes"] * story.VALUES
        + counts["selections"] * story.CANDIDATES
    )


def check_size(
    choice: Choice, *, people: int, strata: int, items: int, answers: int, replicates: int = 0
) -> None:
    personal = PERSON_COLUMNS + strata
    if choice.shape == "wide":
        rows, columns, filled = people, personal + items, people * personal + answers
        _require(rows * columns, "cells", limits.CELLS, "a wide table", "the long shape")
    else:
        rows, columns, filled = max(people, answers), personal, answers * ANSWER_COLUMNS
    if choice.format == "xlsx":
        _require(rows, "rows", EXCEL_ROWS, "Excel", "another format")
        _require(columns, "columns", limits.COLUMNS, "Excel", "another format")
        other = "the wide shape or another format" if choice.shape == "long" else "another format"
        _require(filled, "filled cells", EXCEL_FILLED_CELLS, "a workbook that civiq reads", other)
        holder = "a workbook that civiq reads"
        _require(
            people * replicates, "replicate weights", EXCEL_FILLED_CELLS, holder, "another format"
        )
    if choice.format == "dta":
        _require(columns, "variables", STATA_VARIABLES, "Stata", "the long shape")


def _require(count: int, what: str, limit: int, holder: str, remedy: str) -> None:
    if count > limit:
        raise Refused(
            f"This export would have {count:,} {what}, and the limit for {holder} is {limit:,}: "
            f"choose {remedy}."
        )
