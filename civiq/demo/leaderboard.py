"""Build the demo's leaderboard: the replies that real models gave to its items, scored afresh.

`python -m civiq.demo.recorded FOLDER` adds a run that `civiq score --out FOLDER` made.
"""

from datetime import datetime

from civiq.demo import jobs, recorded
from items.similar import methods
from scoring.codebooks import services as codebook_services
from scoring.leaderboard import services
from scoring.runs import services as run_services
from scoring.runs.models import Run, dataset_of
from scoring.runs.tasks import measure_release, score_model
from studies.models import Study, User
from weighting.dataset import read_dataset


def add_baselines(study: Study, staff: dict[str, User]) -> None:
    jobs.run_queued(study, measure_release)


def add_runs(study: Study, staff: dict[str, User]) -> None:
    """Score and publish each recorded run."""
    release = study.releases.get()
    items, researcher = read_dataset(dataset_of(release)), staff["demo-researcher"]
    for path in recorded.recordings():
        record = recorded.load(path, items)
        run = Run(
            study=study,
            release=release,
            source=Run.Source.RECORDED,
            model=record.model,
            asked_on=datetime.fromisoformat(record.settings["ended"]).date(),
            usage=record.usage,
            protocol={name: record.settings[name] for name in ("texts", "judge")},
        )
        run.folder.mkdir(parents=True)
        record.save(run.folder)
        run_services.queue(run, researcher)
        jobs.run(run.job)
        run.refresh_from_db()
        services.publish(run=run, by=researcher)


def add_codebook(study: Study, staff: dict[str, User]) -> None:
    """Build the codebook from people's and the models' texts, and score those texts with it."""
    release, by = study.releases.get(), staff["demo-researcher"]
    # By meaning only where that model is at hand, since the demo downloads nothing.
    embedding = methods.best_for(study)
    jobs.run(codebook_services.start(release=release, embedding=embedding, endpoint=None, by=by))
    jobs.run_queued(study, score_model)
