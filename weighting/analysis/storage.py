"""Put a new analysis in the place of its wave's last one."""

import time
from collections import Counter
from typing import Any

from django.db import transaction

from items.models import Revision
from studies import audit
from studies.errors import Refused
from studies.models import Job, Study
from surveys.batched_writes import PAUSE_SECONDS
from tabular.smallest_cell import SMALLEST_CELL
from tabular.steps import steps
from weighting.analysis.batches import History
from weighting.analysis.evidence import Evidence
from weighting.analysis.flags import reasons_for
from weighting.analysis.measures import Measured
from weighting.analysis.models import UNRAKED, Analysis, Finding, columns_of
from weighting.analysis.wave_answers import Gathered

# Respondents' answers wait for SQLite's one writer, so no transaction writes many findings.
BATCH = 200

Detail = Analysis.Detail


def store(*, job: Job, gathered: Gathered, measured: Measured) -> Analysis:
    """Save the exact analysis and, if ten people account for the change, the batched one."""
    study, wave, people = job.study, job.arguments["wave"], len(gathered.sample.weights)
    revisions = {str(revision.pk): revision for revision in gathered.revisions}
    found = {str(gathered.revisions[n].pk): each for n, each in measured.evidence.items()}
    facts = {
        "study": study,
        "wave": wave,
        "job": job,
        "people": people,
        "is_simulated": gathered.is_simulated,
        "why_unweighted": gathered.why_unweighted,
        "matched_on": measured.matched_on,
        "notes": measured.notes,
    }
    of_wave = study.item_analyses.filter(wave=wave)
    of_wave.filter(is_ready=False).delete()  # what a job that died has left
    history, shown = _shown_so_far(study, wave)
    made = [_write(facts | {"detail": Detail.EXACT}, found, revisions)]
    if history.is_due(people, found):
        shown = history.advance(people, found, shown, bool(gathered.why_unweighted))
        is_unweighted = gathered.why_unweighted or any(
            history.is_unweighted.get(item) and evidence["answers"] >= SMALLEST_CELL
            for item, evidence in shown.items()
        )
        facts |= {"detail": Detail.BATCHED, "why_unweighted": UNRAKED if is_unweighted else ""}
        made.append(_write(facts, shown, revisions))
    with transaction.atomic():
        if not (is_late := Study.lock(study.pk).is_forgetting):
            for analysis in made:
                of_wave.filter(is_ready=True, detail=analysis.detail).delete()
                analysis.is_ready = True
                analysis.save(update_fields=["is_ready"])
            study.analysis_histories.update_or_create(wave=wave, defaults={"counts": vars(history)})
            audit.record("items.analysed", made[0], study=study, by=job.started_by)
    if is_late:
        of_wave.filter(is_ready=False).delete()
        raise Refused("The study’s last day has passed, so no new analysis is kept.")
    return made[0]


def _shown_so_far(study: Study, wave: str) -> tuple[History, dict[str, Evidence]]:
    """Return the wave's history and batched evidence. An analysis with no history starts one."""
    last = study.item_analyses.filter(wave=wave, is_ready=True, detail=Detail.BATCHED).first()
    rows = last.findings.values_list("revision", "evidence") if last else []
    shown = {str(revision): evidence for revision, evidence in rows}
    if stored := study.analysis_histories.filter(wave=wave).first():
        return History(**stored.counts), shown
    history = History()
    if last:
        history.advance(last.people, shown, {}, bool(last.why_unweighted))
    return history, shown


def _write(
    facts: dict[str, Any], found: dict[str, Evidence], revisions: dict[str, Revision]
) -> Analysis:
    findings = [_finding(revisions[item], evidence) for item, evidence in found.items()]
    totals = {
        "items": len(findings),
        "any": sum(bool(finding.reasons) for finding in findings),
        **Counter(name for finding in findings for name in finding.reasons),
    }
    analysis = Analysis.objects.create(totals=totals, **facts)
    for finding in findings:
        finding.analysis = analysis
    for first in steps(range(0, len(findings), BATCH), "part"):
        time.sleep(PAUSE_SECONDS if first else 0)
        Finding.objects.bulk_create(findings[first : first + BATCH])
    return analysis


def _finding(revision: Revision, evidence: Evidence) -> Finding:
    reasons = reasons_for(evidence, revision.wording)
    return Finding(
        item_id=revision.item_id,
        revision=revision,
        flag_count=len(reasons),
        reasons=reasons,
        **columns_of(evidence, revision.answer),
    )
