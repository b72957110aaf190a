"""Put a new analysis in the place of its wave's last one."""

import time
from collections import Counter

from django.db import transaction

from items.models import Revision
from studies import audit
from studies.models import Job
from surveys.pacing import PAUSE_SECONDS
from weighting.analysis.evidence import Evidence
from weighting.analysis.flags import reasons_for
from weighting.analysis.gathering import Gathered
from weighting.analysis.measures import Measured
from weighting.analysis.models import Analysis, Finding

# Respondents' answers wait for SQLite's one writer, so no transaction writes many findings.
BATCH = 200


def store(*, job: Job, gathered: Gathered, measured: Measured) -> Analysis:
    """Two analyses side by side would tell what the people who came in between had said."""
    findings = [
        _finding(gathered.revisions[place], evidence)
        for place, evidence in measured.evidence.items()
    ]
    analysis = Analysis(
        study=job.study,
        wave=job.arguments["wave"],
        job=job,
        people=len(gathered.sample.weights),
        is_simulated=gathered.is_simulated,
        why_unweighted=gathered.why_unweighted,
        matched_on=measured.matched_on,
        notes=measured.notes,
        totals={
            "items": len(findings),
            "any": sum(bool(finding.reasons) for finding in findings),
            **Counter(name for finding in findings for name in finding.reasons),
        },
    )
    of_wave = job.study.item_analyses.filter(wave=analysis.wave)
    of_wave.filter(is_ready=False).delete()  # what a job that died has left
    analysis.save()
    for finding in findings:
        finding.analysis = analysis
    for first in range(0, len(findings), BATCH):
        time.sleep(PAUSE_SECONDS if first else 0)
        Finding.objects.bulk_create(findings[first : first + BATCH])
    with transaction.atomic():
        of_wave.filter(is_ready=True).delete()
        analysis.is_ready = True
        analysis.save(update_fields=["is_ready"])
        audit.record("items.analysed", analysis, study=job.study, by=job.started_by)
    return analysis


def _finding(revision: Revision, evidence: Evidence) -> Finding:
    reasons = reasons_for(evidence, revision.wording)
    clearly, discrimination = evidence["comprehension"].get("clearly"), evidence["discrimination"]
    options, key = evidence["options"], revision.answer
    return Finding(
        item_id=revision.item_id,
        revision=revision,
        asked=evidence["asked"],
        rated=evidence["rated"],
        answers=evidence["answers"],
        skipped=evidence["skipped"]["value"],
        clearly=clearly["value"] if clearly else None,
        polarisation=evidence["polarisation"],
        right=options[key - 1]["share"]["value"] if key and options else None,
        discrimination=discrimination["value"] if discrimination else None,
        flag_count=len(reasons),
        reasons=reasons,
        evidence=evidence,
    )
