"""Uploaded files wait in a folder of their own, and only until someone decides or time runs out."""

import hashlib
import json
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from studies import audit
from studies.errors import Refused
from studies.jobs.uploads import keep
from studies.models import Study, User
from tabular.atomic_files import staged_file
from tabular.limits import MB
from weighting import access
from weighting.imports.models import Import, scratch
from weighting.imports.plans import Plan
from weighting.inputs.layout import File, Files, Layout

MOST_BYTES = 100 * MB
MOST_LABELS_FILES = 10
KEPT_HOURS = 6
GONE = "Those files are no longer kept. Upload them again."
LABELS = "value_labels"


@dataclass(frozen=True)
class Upload:
    study: Study
    key: str

    @property
    def folder(self) -> Path:
        return scratch() / f"upload-{self.study.pk}-{self.key}"

    @property
    def names(self) -> dict[str, str]:
        """The files' names by role: respondents, perhaps responses, and any files of labels."""
        return self._request()["names"]

    @property
    def labels_files(self) -> dict[str, str]:
        """The names of the files of value labels, by role, in the order in which they apply."""
        return {role: name for role, name in self.names.items() if role.startswith(LABELS)}

    @property
    def layout(self) -> Layout:
        return Layout(**self._request()["layout"])

    @property
    def files(self) -> Files:
        own = {role: File(self.folder / role, name) for role, name in self.names.items()}
        labels = [file for role, file in own.items() if role.startswith(LABELS)]
        return Files(own["respondents"], own.get("responses"), labels)

    @property
    def size(self) -> int:
        return sum((self.folder / role).stat().st_size for role in self.names)

    @property
    def plan(self) -> Plan | None:
        return Plan.kept_in(self.folder)

    def _request(self) -> dict[str, dict]:
        try:
            return json.loads((self.folder / "request.json").read_text())
        except FileNotFoundError:
            raise Refused(GONE) from None


def waiting(study: Study) -> dict[Upload, dict[str, str]]:
    """Return each upload that waits, with the names of its files."""
    found = {}
    for folder in sorted(scratch().glob(f"upload-{study.pk}-*")):
        upload = Upload(study, folder.name.rpartition("-")[2])
        with suppress(Refused):
            found[upload] = upload.names
    return found


def receive(*, study: Study, files: dict[str, File], by: User) -> Upload:
    """Keep uploaded files until someone decides. The same files, sent twice, are one upload."""
    access.IMPORT.require(by, study)
    digests = {role: (file.name, file.digest()) for role, file in files.items()}
    upload = Upload(study, hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:32])
    if upload not in waiting(study):
        _keep(upload, files, {}, Layout())
        audit.record("import.uploaded", files["respondents"].name, study=study, by=by)
    return upload


def adjust(
    *, upload: Upload, layout: Layout, files: dict[str, File], without: Collection[str], by: User
) -> None:
    """Change how the files are to be read. That ends the plan made so far.

    A file of value labels is added to those that are kept, less the roles in `without`.
    """
    access.IMPORT.require(by, upload.study)
    removed = upload.labels_files.keys() & without
    names = {role: name for role, name in upload.names.items() if role not in removed}
    if LABELS in files and len(upload.labels_files) - len(removed) >= MOST_LABELS_FILES:
        raise Refused(f"An import takes {MOST_LABELS_FILES} files of value labels. Remove one.")
    _keep(upload, files, names, layout)
    for name in ("plan.json", *(removed - upload.names.keys())):
        (upload.folder / name).unlink(missing_ok=True)


def discard(*, upload: Upload, by: User) -> None:
    access.IMPORT.require(by, upload.study)
    if names := waiting(upload.study).get(upload):
        audit.record("import.discarded", names["respondents"], study=upload.study, by=by)
    delete(upload.folder)


def delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def sweep() -> None:
    """Delete what was abandoned, or left by a crash."""
    limit = time.time() - KEPT_HOURS * 3600
    for path in list(scratch().glob("*")):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < limit and not _is_needed(path):
                delete(path)


def _is_needed(path: Path) -> bool:
    storing = Import.objects.filter(state=Import.State.STORING).only("pk")
    return any(made.rows == path for made in storing)


def _keep(upload: Upload, files: dict[str, File], names: dict[str, str], layout: Layout) -> None:
    scratch().mkdir(mode=0o700, exist_ok=True)
    upload.folder.mkdir(exist_ok=True)
    for given, file in files.items():
        # Labels are kept under their contents, so that a file sent twice applies once, and last.
        role = f"{LABELS}-{file.digest()[:16]}" if given == LABELS else given
        keep(file.path, upload.folder / role)
        names = {other: name for other, name in names.items() if other != role}
        names[role] = file.name or role
    with staged_file(upload.folder / "request.json") as draft:
        draft.write_text(json.dumps({"names": names, "layout": asdict(layout)}))
