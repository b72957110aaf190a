"""Give a new release the codebook by which its carried runs' written answers are scored."""

import shutil
from collections.abc import Sequence
from itertools import zip_longest

from governance.releases.models import Release
from items.kinds.prompt import KIND as PROMPT
from scoring.codebooks.models import Codebook
from scoring.codebooks.tasks import build_codebook
from scoring.runs.models import Run, dataset_of
from weighting.dataset import stream_dataset


def unchanged(release: Release, sources: Sequence[Run]) -> Codebook | None:
    """Return the earlier codebook, if the release has none and holds the very same dataset."""
    if not (earlier := _earlier(release, sources)):
        return None
    pairs = zip_longest(*(stream_dataset(dataset_of(each)) for each in (earlier.release, release)))
    return earlier if all(before == now for before, now in pairs) else None


def keep(codebook: Codebook, release: Release, carried: Sequence[tuple[Run, Run]]) -> None:
    """Copy a codebook to the release, with what it made of each source's texts for its copy."""
    numbers = {source.number: run.number for source, run in carried}
    for source, run in carried:
        if source.release_id == codebook.release_id:
            run.folder.mkdir(parents=True, exist_ok=True)
            for path in source.folder.glob(f"written-{codebook.key.hex}-*.json"):
                shutil.copy(path, run.folder)
    runs = [numbers[number] for number in codebook.summary["runs"] if number in numbers]
    names = ("key", "embedding", "endpoint_id", "codes", "book", "people")
    same = {name: getattr(codebook, name) for name in names}
    Codebook.objects.get_or_create(
        release=release, defaults=same | {"summary": codebook.summary | {"runs": runs}}
    )


def build_afresh(release: Release, sources: Sequence[Run]) -> None:
    """Have a codebook built as the earlier one was, unless that takes a researcher's decision.

    It does where people's texts would go to an endpoint, or where staff had renamed a code.
    """
    earlier = _earlier(release, sources)
    if not earlier or earlier.endpoint_id:
        return
    has_prompts = PROMPT.name in dict(release.card["contents"]["kinds"])
    if has_prompts and all(code["name"] == code["first_name"] for code in earlier.codes):
        chosen = {"embedding": earlier.embedding, "endpoint_id": None}
        build_codebook.start(study=release.study, by=None, version=release.version, **chosen)


def _earlier(release: Release, sources: Sequence[Run]) -> Codebook | None:
    if Codebook.objects.filter(release=release).exists():
        return None
    theirs = Codebook.objects.filter(release__in={run.release_id for run in sources})
    return theirs.order_by("-release__version").first()
