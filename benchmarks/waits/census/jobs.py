"""Time every kind of job. A recipe starts one, and the jobs that follow from it are timed too."""

import gc
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from django.db import connection

from benchmarks.bank import write_items
from benchmarks.scale.jobs import propose_release, score_replies
from benchmarks.waits import timed
from benchmarks.waits.census import Wait, inputs
from civiq.cli import COLLECT_AFTER
from governance.releases import decisions
from items.bank.tasks import import_later
from items.sources.tasks import match_articles
from items.topics.tasks import suggest_keywords
from scoring.leaderboard import services as leaderboard
from scoring.leaderboard.tasks import rank_stability, read_picks
from studies.jobs import worker
from studies.models import Job, Study, User
from weighting.analysis.tasks import analyse_items
from weighting.exports.choices import Choice
from weighting.exports.tasks import start_export
from weighting.imports import uploads
from weighting.imports.tasks import read_upload
from weighting.inputs.layout import File
from weighting.runs.tasks import weigh_study

# A job whose page does not change for more seconds of CPU than this shows no progress.
MOST_STILL = 5
# The kinds that the recipes lead to. One that does not run fails the census.
TIMED = (
    *("weighting.weigh", "weighting.analyse", "weighting.export", "weighting.read_upload"),
    *("governance.release", "baselines", "scoring", "picks", "stability", "carrying", "codebook"),
    *("topics.suggest", "sources.match", "items.import", "items.similar"),
)
UNTIMED = {
    "forgetting": "the table of waits has the deletion of a closed study",
    "weighting.store_import": "`civiq answers import` runs it",
    "weighting.remove_import": "`civiq answers remove` runs it",
    "sources.read": "it waits on other sites; `civiq sources import` times the storing",
    "sources.check_outlet": "it waits on another site; see `python -m benchmarks.outlets`",
    "items.draft": "it waits on a model",
    "cross-group": "it waits on a model",
    "items.similar.model": "it waits on a download",
}


@dataclass(frozen=True)
class Recipes:
    """Each method starts jobs. They run in this order, since each may need those before it."""

    study: Study
    by: User
    folder: Path

    def weigh(self) -> None:
        weigh_study.start(study=self.study, by=self.by)

    def analyse(self) -> None:
        analyse_items.start(study=self.study, by=self.by, wave="main")

    def export(self) -> None:
        start_export(study=self.study, by=self.by, choice=Choice("csv", "long"))

    def propose(self) -> None:
        propose_release(self.study)

    def publish(self) -> None:
        decisions.publish(release=self.study.releases.latest("pk"), by=None)

    def score(self) -> None:
        score_replies(self.study.releases.latest("pk"))

    def show_score(self) -> None:
        run = self.study.scoring_runs.filter(file_name="replies.csv").latest("pk")
        leaderboard.publish(run=run, by=None)
        read_picks.start(study=self.study, by=None, number=run.number)

    def rank(self) -> None:
        """Rank the models of the demo's own release, which alone has dilemmas."""
        rank_stability.start(
            study=self.study, by=None, release_id=self.study.releases.earliest("pk").pk
        )

    def find_topics(self) -> None:
        suggest_keywords.start(study=self.study, by=self.by)
        match_articles.start(study=self.study, by=self.by)

    def read_answers(self) -> None:
        people, answers = inputs.answers_from_elsewhere(self.study, self.folder)
        files = {"respondents": File(people), "responses": File(answers)}
        upload = uploads.receive(study=self.study, files=files, by=self.by)
        read_upload.start(study=self.study, by=self.by, key=upload.key)

    def import_items(self) -> None:
        write_items(path := self.folder / "new-items.csv", self.study.items.count())
        import_later(study=self.study, path=path, name=path.name, revise=False, by=self.by)


def run(*recipes: Callable[[], object]) -> Iterator[Wait]:
    """Time the jobs that are queued, at first and after each recipe."""
    gc.set_threshold(COLLECT_AFTER)  # As in `civiq work`.
    yield from _queued()
    for recipe in recipes:
        recipe()
        yield from _queued()


def _queued() -> Iterator[Wait]:
    while job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
        yield _timed(job)


def _timed(job: Job) -> Wait:
    """Time a job, and the most CPU time that it spends between two changes of its page."""
    moments, shown = [time.process_time()], [()]

    def note(execute: Callable[..., Any], sql: str, values: Any, *rest: Any) -> Any:
        if sql.startswith('UPDATE "studies_job" SET "message"') and values != shown[0]:
            moments.append(time.process_time())
            shown[0] = values
        return execute(sql, values, *rest)

    with connection.execute_wrapper(note):
        timing = timed(partial(worker.run, job))
    job.refresh_from_db()
    if job.status != Job.Status.DONE:
        said = f"it ended as “{job.get_status_display()}”: {job.message}"
        return Wait("job", job.kind, note=said, is_fault=True)
    longest = max(end - start for start, end in pairwise([*moments, time.process_time()]))
    still = f"its page stands still for up to {longest:.1f} s of CPU"
    return Wait("job", job.kind, *timing[:2], "its page" * (longest <= MOST_STILL), still)
