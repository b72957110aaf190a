"""The files with which a grant holder asks a model elsewhere. Each is built once, when wanted."""

import shutil
from importlib.metadata import version
from pathlib import Path

from django.conf import settings

from governance.releases.models import Release
from scoring.runs.models import dataset_of
from tabular.atomic_files import staged_file

PROMPTS, INSPECT = "prompts.csv", "inspect-task.zip"


def kit(release: Release, name: str) -> Path:
    # Another version of civiq may word its prompts otherwise.
    path = settings.CIVIQ_HOME / "scoring" / "kits" / version("civiq") / release.digest / name
    if not path.exists():
        with staged_file(path) as staged:
            _build(release, staged)
    return path


def _build(release: Release, path: Path) -> None:
    from scoring.engine.predictions import write_prompts
    from scoring.engine.protocol import Protocol
    from weighting.dataset import read_dataset

    items = read_dataset(dataset_of(release))
    protocol = Protocol(persona=items[0].persona)
    if path.name == PROMPTS:
        write_prompts(items, protocol, path)
        return
    from scoring.harnesses.folder import canary_in
    from scoring.harnesses.inspect_task import write_task

    name = f"{release.study.slug.replace('-', '_')}_{release.version}"
    canary = canary_in(dataset_of(release))
    write_task(items, protocol, path.with_name(name), name=name, canary=canary)
    shutil.make_archive(str(path.with_suffix("")), "zip", path.parent, name)
