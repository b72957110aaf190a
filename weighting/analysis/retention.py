"""Reduce a study's item analyses to what editors saw, once its respondents are deleted."""

from typing import Any, cast

from django.db import transaction

from studies.models import Study
from surveys import sql
from surveys.dashboard.cells import rounded
from tabular.smallest_cell import SMALLEST_CELL
from weighting.analysis.evidence import PARTS, Evidence, shown_ability
from weighting.analysis.models import UNRAKED, Analysis, Finding, columns_of

_COUNTS = ("asked", "rated", "answers", "count", "n_focal", "n_reference")
# Respondents of other studies wait for SQLite's one writer.
_AT_ONCE = 200


def forget_small_cells(study: Study) -> None:
    """Delete the exact analyses, and round the others as their pages do. It is safe to repeat."""
    study.item_analyses.filter(detail=Analysis.Detail.EXACT).delete()
    study.item_analyses.filter(is_ready=False).delete()
    study.analysis_histories.all().delete()
    for analysis in study.item_analyses.filter(detail=Analysis.Detail.BATCHED):
        findings = list(analysis.findings.select_related("revision"))
        for first in range(0, len(findings), _AT_ONCE):
            with transaction.atomic():
                for finding in findings[first : first + _AT_ONCE]:
                    columns = columns_of(_coarse(finding.evidence), finding.revision.answer)
                    Finding.objects.filter(pk=finding.pk).update(**columns)
        analysis.detail, analysis.people = Analysis.Detail.ROUNDED, _count(analysis.people)
        analysis.why_unweighted = analysis.why_unweighted and UNRAKED
        analysis.save()
        sql.empty_log()


def _coarse(evidence: Evidence) -> Evidence:
    kept: dict[str, Any] = dict(evidence)
    kept["options"] = [each | {"ability": shown_ability(each)} for each in evidence["options"]]
    for base, empty in PARTS.items():
        if kept[base] < SMALLEST_CELL:
            kept |= empty
    return cast(Evidence, _round(kept))


def _round(value: Any, name: str = "", digits: int = 2) -> Any:
    match value:
        case dict():
            digits = 1 if name == "delta" else digits
            return {key: _round(each, key, digits) for key, each in value.items()}
        case list():
            return [_round(each) for each in value]
        case float():
            return round(value, digits)
    return _count(value) if name in _COUNTS else value


def _count(people: int) -> int:
    return rounded(people) if people >= SMALLEST_CELL else 0
