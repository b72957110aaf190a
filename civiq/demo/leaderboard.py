"""Build the demo's leaderboard: the replies that real models gave to its items, scored afresh.

`python -m civiq.demo.recorded FOLDER` adds a run that `civiq score --out FOLDER` made.
"""

from datetime import datetime

from civiq.demo import recorded
from governance.releases.models import Release
from items.similar import methods
from scoring.codebooks import services as codebook_services
from scoring.leaderboard import services
from scoring.runs import services as run_services
from scoring.runs.models import Run, dataset_of
from studies.jobs import worker
from studies.models import Study, User
from weighting.dataset import read_dataset


def add_leaderboard(study: Study, staff: dict[str, User]) -> None:
    """Score and publish each recorded run, and start a codebook."""
    release = study.releases.filter(status=Release.Status.PUBLISHED).latest("version")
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
        worker.run(run.job)
        run.refresh_from_db()
        services.publish(run=run, by=researcher)
    # By meaning only where that model is at hand, since the demo downloads nothing.
    embedding = methods.best_for(study)
    codebook_services.start(release=release, embedding=embedding, endpoint=None, by=researcher)
