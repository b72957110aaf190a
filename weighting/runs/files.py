"""The files of a run that a researcher may download."""

from django.http import FileResponse, Http404

from studies import audit
from studies.models import User
from weighting import access
from weighting.runs.models import Run

DOWNLOADS = {
    "dataset.jsonl": "Each item with its weighted shares, ready for civiq score.",
    "distributions.csv": "A row for each option: share, standard error and interval.",
    "subgroups.csv": "The same within each subgroup.",
    "distances.csv": "The Hellinger distance between each two subgroups, by item.",
    "weights.csv": "A row for each respondent.",
    "replicates.csv": "Each respondent’s bootstrap replicate weights.",
    "targets.csv": "The targets as they stood.",
    "report.html": "The report, as one file that opens anywhere.",
}


def offered(run: Run) -> dict[str, str]:
    return {name: use for name, use in DOWNLOADS.items() if (run.folder / name).exists()}


def download(*, run: Run, name: str, by: User) -> FileResponse:
    access.WEIGH.require(by, run.study)
    if name not in offered(run):
        raise Http404
    audit.record("run.downloaded", run, study=run.study, by=by, file=name)
    return FileResponse((run.folder / name).open("rb"), as_attachment=True)
