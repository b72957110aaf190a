"""Keep what an import would store and leave out, to show before anyone confirms it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from studies.models import Study
from tabular.atomic_files import staged_file
from weighting.inputs.preview import Preview

MOST_RESPONDENTS = 100_000
MOST_ANSWERS = 5_000_000


@dataclass(frozen=True)
class Plan:
    """Describe what an import would store and leave out.

    `digest` is of the respondents file, and `fingerprint` of what would be stored from it.
    """

    preview: Preview
    digest: str = ""
    fingerprint: str = ""
    people: int = 0
    simulated: int = 0
    answers: int = 0
    revisions: list[int] = field(default_factory=list)
    levels: dict[str, list[str]] = field(default_factory=dict)
    imports: list[int] | None = None  # those that its people and keys were compared with
    left_out: list[str] = field(default_factory=list)
    design: list[str] = field(default_factory=list)  # what is kept of how people were sampled

    @property
    def design_key(self) -> str:
        """Return a checksum of the design, which the fingerprint leaves out."""
        return hashlib.sha256(json.dumps(self.design).encode()).hexdigest() if self.design else ""

    def rows_in(self, folder: Path) -> Path:
        return folder / f"{self.fingerprint}.npz"

    def save(self, folder: Path) -> None:
        """Keep the plan in `folder`, for the preview page to show."""
        shown = replace(self, preview=self.preview.for_pages())
        with staged_file(folder / "plan.json") as draft:
            draft.write_text(json.dumps(asdict(shown)))

    @classmethod
    def kept_in(cls, folder: Path) -> "Plan | None":
        try:
            stored = json.loads((folder / "plan.json").read_text())
        except FileNotFoundError:
            return None
        return cls(**stored | {"preview": Preview.restored(stored["preview"])})


def levels_of(study: Study) -> dict[str, list[str]]:
    strata = study.strata.prefetch_related("levels")
    return {each.name: [level.label for level in each.levels.all()] for each in strata}
