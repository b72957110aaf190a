"""Score a run's written answers by its release's codebook."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scoring.codebooks.extractor import extractor_for
from scoring.codebooks.models import Codebook
from scoring.engine.protocol import Call
from scoring.kinds.open_text import codebook, limits
from scoring.kinds.open_text.alignment import Alignment, compare
from scoring.kinds.open_text.descriptions import describe
from scoring.kinds.open_text.scores import text_of
from scoring.kinds.open_text.voices import People, Voice, voice_of
from scoring.runs.models import Run
from studies.models import Job
from tabular.atomic_files import staged_file


def align(run: Run, job: Job, calls: Sequence[Call]) -> Alignment | None:
    """Compare a run's written answers with the release's codebook.

    Returns None without a codebook, or with too few texts. The model's side is worked out once.
    """
    if run.is_sample or not (stored := Codebook.objects.filter(release=run.release).first()):
        return None
    names = tuple(code["name"] for code in stored.codes)
    book, mix = (
        replace(codebook.Codebook.from_json(stored.book), names=names),
        stored.summary["mix"],
    )
    if len(calls := [call for call in calls if call.item_id in mix]) < limits.FEWEST_WRITERS:
        return None
    path = run.folder / f"voice-{stored.key.hex}-{calls[0].condition}.json"
    if not path.exists():
        extractor, progress = extractor_for(job, stored.embedding, stored.endpoint)
        described = describe(list(map(text_of, calls)), extractor, progress=progress)
        if sum(map(bool, described.descriptions)) < limits.FEWEST_WRITERS:
            return None
        # Prompts draw out different values, so each weighs as it does among the people.
        counts = Counter(call.item_id for call in calls)
        weights = [mix[call.item_id] / counts[call.item_id] for call in calls]
        with staged_file(path) as staged:
            staged.write_text(json.dumps(voice_of(book, described, weights, run.number).as_dict()))
    voice = Voice.from_dict(json.loads(path.read_bytes()))
    found = compare(book, People.from_dict(stored.people), voice)
    return replace(found, in_codebook=run.number in stored.summary["runs"])
