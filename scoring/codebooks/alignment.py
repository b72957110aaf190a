"""Score a run's written answers by its release's codebook."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from scoring.codebooks.answers import written_for
from scoring.codebooks.extractor import extractor_for
from scoring.codebooks.models import Codebook
from scoring.engine.protocol import Call
from scoring.kinds.open_text import codebook, limits
from scoring.kinds.open_text.alignment import Alignment, compare
from scoring.kinds.open_text.deduction import Deduction, Norm, deduction_of
from scoring.kinds.open_text.descriptions import describe
from scoring.kinds.open_text.faults import Written, used_centroids
from scoring.kinds.open_text.scores import text_of
from scoring.kinds.open_text.voices import People, Voice, voice_of
from scoring.runs.models import Run, dataset_of
from studies.errors import Refused
from studies.models import Job
from tabular.atomic_files import staged_file
from weighting.dataset import DatasetItem, read_dataset


def align(run: Run, job: Job, calls: Sequence[Call]) -> Alignment | None:
    """Compare a run's written answers with the release's codebook.

    Returns None without a codebook, or with too few texts. The model's side is worked out once.
    """
    if run.is_sample or not (stored := Codebook.objects.filter(release=run.release).first()):
        return None
    book, mix = codebook.Codebook.from_json(stored.book), stored.summary["mix"]
    names, people = tuple(code["name"] for code in stored.codes), People.from_dict(stored.people)
    calls = [call for call in calls if call.item_id in mix]
    if sum(map(bool, texts := list(map(text_of, calls)))) < limits.FEWEST_WRITERS:
        return None
    path = run.folder / f"written-{stored.key.hex}-{calls[0].condition}.json"
    if not path.exists():
        extractor, progress = extractor_for(job, stored.embedding, stored.endpoint)
        described = describe(texts, extractor, progress=progress)
        if sum(map(bool, described.descriptions)) < limits.FEWEST_WRITERS:
            return None
        # Prompts draw out different values, so each weighs as it does among the people.
        ids = [call.item_id for call in calls]
        asked = Counter(ids)
        answered = Counter(each for each, text in zip(ids, texts, strict=True) if text)
        voice = voice_of(book, described, [mix[i] / (answered[i] or 1) for i in ids], run.number)
        items = read_dataset(dataset_of(run.release))
        side = Written.of(
            texts,
            described,
            [mix[each] / asked[each] for each in ids],
            used_centroids(book, people.everyone.draws[0]),
            [item.text for item in items if item.item_id in mix],
        )
        deduction = _deduction(run, items, side, (*book.names, *names), people)
        with staged_file(path) as staged:
            staged.write_text(json.dumps(voice.as_dict() | {"deduction": deduction.as_dict()}))
    kept = json.loads(path.read_bytes())
    found = compare(replace(book, names=names), people, Voice.from_dict(kept))
    found = found.less(Deduction.from_dict(kept["deduction"]))
    return replace(found, in_codebook=run.number in stored.summary["runs"])


def _deduction(
    run: Run, items: Sequence[DatasetItem], side: Written, names: Sequence[str], people: People
) -> Deduction:
    """No codebook holds a text, so people's are read again, unless they have been deleted."""
    theirs: list[str] = []
    with suppress(Refused, FileNotFoundError):
        theirs = [each.text for each in written_for(run.release, items)]
    norm = people.norm or _norm_of(theirs, names, people)
    # An upload's score must not tell its maker whether somebody wrote a given text.
    return deduction_of(side, names, norm, [] if run.is_upload else theirs, run.number)


def _norm_of(texts: Sequence[str], names: Sequence[str], people: People) -> Norm:
    """Return the norm for a codebook that was stored without one."""
    sample, ones = people.everyone.sample, np.ones(len(texts))
    norm = Norm.of(Written(texts, ones, ones), names) if texts else Norm(sample.texts)
    return replace(norm, unexplained=sample.left_out / (sample.texts + sample.left_out))
