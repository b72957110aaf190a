"""Keep what the rule of ten must know of every release that the public has seen.

The ledger is the folder `CIVIQ_HOME/release-ledger`, with a folder for each study's short name and
in it one for each release. It needs no row of the database, so a restore can keep it. An entry
holds no answers, and a person's lines leave it when they withdraw or their import is removed.
"""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from governance.releases import visibility
from governance.releases.models import Release
from studies import audit
from studies.models import Study
from surveys.respondent.withdrawal import withdrawn_among
from tabular.atomic_files import staged_file, staged_folder
from weighting.runs import storage

FOLDER = "release-ledger"
# Both are written with a proposal's files, and never served.
RECORD, GROUPS = "record.json", "groups.json"
# The modelled figures that a release worked out, if any. It is written with them.
MODELLED = "modelled.npz"
# What a release from before the ledger has in their place. It counts the hidden cells too.
MEMORY = "memory.json"
# It holds the public reason, once the release is withdrawn.
WITHDRAWN = "withdrawn.txt"
# Copied from the run.
PEOPLE, ASKED = ("people.csv", "weights.csv"), "asked.npz"


@dataclass(frozen=True)
class Entry:
    """Stand for a release in the ledger.

    Its folder is named for the release's number and checksum.
    """

    folder: Path

    @property
    def version(self) -> int:
        return int(self.folder.name.partition("-")[0])

    @cached_property
    def record(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / RECORD).read_bytes()))


def shelf(study: Study) -> Path:
    """Return the study's folder in the ledger."""
    return settings.CIVIQ_HOME / FOLDER / study.slug


def entries(study: Study) -> list[Entry]:
    """Return the study's entries, oldest first."""
    found = map(Entry, shelf(study).glob("[0-9]*-*/"))
    return sorted(found, key=lambda entry: (entry.version, entry.folder.name))


def entry_of(release: Release) -> Entry:
    return Entry(shelf(release.study) / f"{release.version}-{release.digest[:16]}")


@contextmanager
def locked(study: Study) -> Iterator[None]:
    """Open a transaction with the study locked."""
    with transaction.atomic():
        Study.lock(study.pk)
        yield


def enter(release: Release, written: Path) -> None:
    """Add a release, whose record is in the folder `written`. The caller has locked the study."""
    if (folder := entry_of(release).folder).exists():
        return
    with staged_folder(folder) as staged:
        for name in (RECORD, GROUPS):
            shutil.copyfile(written / name, staged / name)
        of_run = (release.run.folder / name for name in (*PEOPLE, ASKED))
        for path in filter(Path.exists, (written / MODELLED, *of_run)):
            shutil.copyfile(path, staged / path.name)
    # Someone who is withdrawing right now may have looked for entries before this one was there.
    _forget_withdrawn(release.study, Entry(folder))
    note_withdrawal(release)


def note_withdrawal(release: Release) -> None:
    """Record that a release is withdrawn, if it is, so that no restore makes it public again."""
    if release.status == Release.Status.WITHDRAWN and (folder := entry_of(release).folder).exists():
        with staged_file(folder / WITHDRAWN) as draft:
            draft.write_text(release.reason, "utf-8")


def has_overtaken(release: Release) -> bool:
    """Tell whether a restored proposal was withdrawn since, or its number or a later one used."""
    own = entry_of(release)
    others = (entry for entry in entries(release.study) if entry != own)
    return (own.folder / WITHDRAWN).exists() or any(e.version >= own.version for e in others)


def complete(study: Study) -> None:
    """Enter the releases that only the database knows."""
    for release in visibility.issued(study).select_related("study", "job", "run__job"):
        if study.is_forgetting or entry_of(release).folder.exists():
            continue
        if (release.folder / RECORD).exists():
            with locked(study):
                enter(release, release.folder)
        else:
            from governance.releases.history import enter_from_memory  # It loads pandas.

            enter_from_memory(release)


def catch_up() -> None:
    """Complete every study's ledger, and repeat the withdrawals and deletions that missed it."""
    for study in Study.objects.all():
        complete(study)
        _withdraw_again(study)
        if study.is_forgotten:
            forget_everyone(study)
        for entry in entries(study):
            _forget_missed(study, entry, study.tombstones.count())


def _withdraw_again(study: Study) -> None:
    for release in visibility.published(study):
        if (note := entry_of(release).folder / WITHDRAWN).exists():
            gone = {"reason": note.read_text("utf-8"), "withdrawn_at": timezone.now()}
            with locked(study):
                if (
                    visibility.published(study)
                    .filter(pk=release.pk)
                    .update(status=Release.Status.WITHDRAWN, **gone)
                ):
                    audit.record(
                        "release.withdrawn", release, study=study, by=None, reason=gone["reason"]
                    )


@lru_cache(maxsize=1000)
def _forget_missed(study: Study, entry: Entry, withdrawals: int) -> None:
    """Take withdrawn people out of an entry, once for each count of withdrawals.

    The cache spares a worker from reading an entry again until someone else withdraws.
    """
    _forget_withdrawn(study, entry)


def _forget_withdrawn(study: Study, entry: Entry) -> None:
    for path in filter(Path.exists, (entry.folder / name for name in PEOPLE)):
        ids = [line.partition(",")[0] for line in path.read_text("utf-8").splitlines()[1:]]
        by_key = {int(each.rpartition("-")[2], 16): each for each in ids}
        gone = [by_key[key] for key in withdrawn_among(study, by_key)]
        storage.forget(entry.folder, gone, partial(locked, study))


def forget(study: Study, exported_ids: Collection[str]) -> None:
    """Take these people's lines out of every entry of the study."""
    for entry in entries(study):
        storage.forget(entry.folder, exported_ids, partial(locked, study))


def forget_everyone(study: Study) -> None:
    """Leave only what was published, and the sizes of the cells that were shown."""
    for release in study.releases.select_related("job"):
        (release.folder / MEMORY).unlink(missing_ok=True)
    for entry in entries(study):
        for name in (*PEOPLE, ASKED):
            (entry.folder / name).unlink(missing_ok=True)


def merge(source: Path, *, into: Path) -> None:
    """Give the ledger of the home folder `into` the entries and withdrawals that it lacks."""
    for folder in (source / FOLDER).glob("*/[0-9]*-*/"):
        if not (target := into / folder.relative_to(source)).exists():
            with staged_folder(target) as staged:
                shutil.copytree(folder, staged, dirs_exist_ok=True)
        elif (folder / WITHDRAWN).exists():
            shutil.copyfile(folder / WITHDRAWN, target / WITHDRAWN)


def has_older_releases(home: Path) -> bool:
    """Tell whether a home folder has releases from before the ledger, which it may still lack."""
    return any(home.glob(f"releases/*/{MEMORY}"))
