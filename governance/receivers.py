"""What the deletion of a study's respondents does to its releases."""

from governance.releases.models import CONTROLLED, PUBLIC
from studies.leftovers import sweep
from studies.models import Study


@sweep
def forget_cell_sizes(study: Study) -> None:
    """Delete the files that only a later release would need, which count the hidden cells too."""
    for release in study.releases.select_related("job").only("study", "job", "files"):
        served = PUBLIC | CONTROLLED | release.files
        for path in release.folder.glob("[!.]*"):
            if path.name not in served:
                path.unlink(missing_ok=True)
