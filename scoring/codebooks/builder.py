"""Build a release's codebook from people's texts, and those of the models asked so far.

People's texts have that release's weights, and stay in memory.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from uuid import uuid4

from django.db import transaction

from governance.releases import visibility
from governance.releases.models import Release
from items.kinds.prompt import KIND
from llms.models import usable_endpoint
from scoring.codebooks.answers import Written, written_for
from scoring.codebooks.extractor import extractor_for
from scoring.codebooks.models import Codebook
from scoring.kinds.open_text import faults, limits
from scoring.kinds.open_text.codebook_builder import build_codebook
from scoring.kinds.open_text.deduction import Norm
from scoring.kinds.open_text.descriptions import describe
from scoring.kinds.open_text.scores import TEXTS
from scoring.kinds.open_text.voices import people_of
from scoring.runs import services
from scoring.runs.baselines import measure_texts
from scoring.runs.models import Run, dataset_of
from studies import audit, jobs
from studies.models import Job
from tabular.reader import read_table
from weighting.dataset import DatasetItem, read_dataset


def groups_of(written: Sequence[Written], items: Sequence[DatasetItem]) -> dict[str, list[str]]:
    """Return each text's level, where that is among the subgroups that the release shows most."""
    shown = Counter((cell["variable"], cell["level"]) for item in items for cell in item.subgroups)
    levels = {name for name, _ in shown.most_common(limits.MOST_GROUPS)}
    return {
        variable: [
            level if (variable, level := each.demographics.get(variable, "")) in levels else ""
            for each in written
        ]
        for variable in dict.fromkeys(variable for variable, _ in shown)
    }


def build(job: Job, version: int, embedding: str, endpoint_id: int | None) -> Codebook:
    release = visibility.issued(job.study).get(version=version)
    endpoint = usable_endpoint(job.study, endpoint_id) if endpoint_id else None
    jobs.report(job, "Reading the release and people’s texts", done=0, total=0)
    items = read_dataset(dataset_of(release))
    written = written_for(release, items)
    extractor, progress = extractor_for(job, embedding, endpoint)
    texts, weights = [each.text for each in written], [each.weight for each in written]
    human = describe(texts, extractor, writers=[w.writer for w in written], progress=progress)
    sampled = _by_models(release, len(written))
    theirs = describe([text for _, text in sampled], extractor, progress=progress)
    models = [theirs] if sum(map(bool, theirs.descriptions)) >= limits.FEWEST_WRITERS else []
    book = build_codebook(human, weights, models=models, progress=progress)
    people = people_of(book, human, weights, groups_of(written, items), seed=None)
    centroids = faults.used_centroids(book, people.everyone.draws[0])
    prompts = [item.text for item in items if item.kind == KIND.name]
    side = faults.Written.of(texts, human, weights, centroids, prompts)
    people = replace(people, norm=Norm.of(side, book.names))
    mix, total = dict.fromkeys((each.item_id for each in written), 0.0), sum(weights)
    for each in written:
        mix[each.item_id] += each.weight / total
    shares = people.everyone.draws[0].tolist()
    built = {
        "key": uuid4(),
        "embedding": embedding,
        "endpoint": endpoint,
        "codes": [
            {"name": name, "first_name": name, "share": share}
            for name, share in zip(book.names, shares, strict=True)
        ],
        "summary": {
            **asdict(people.everyone.sample),
            "by_models": len(theirs) * len(models),
            "runs": sorted({number for number, _ in sampled}) if models else [],
            "halves": asdict(people.halves),
            "losses": book.losses,
            "mix": mix,
        },
        "book": book.to_json(),
        "people": people.as_dict(),
    }
    with transaction.atomic():
        codebook, _ = Codebook.objects.update_or_create(release=release, defaults=built)
        audit.record("codebook.built", codebook, study=job.study, by=job.started_by)
        services.rescore_written(release)
    measure_texts(release)
    return codebook


def _by_models(release: Release, most: int) -> list[tuple[int, str]]:
    """So that a value which only models voice has a code. People's texts are never outnumbered."""
    runs = release.scoring_runs.filter(is_sample=False).exclude(source=Run.Source.UPLOAD)
    texts = [
        (run.number, text)
        for run in runs.order_by("pk")
        if not (run.summary or {}).get("custom")  # Its prompts could dictate what it wrote.
        for path in sorted(run.folder.glob(f"*{TEXTS}"))
        for text in read_table(path, required=["text"]).column("text")
        if text
    ]
    return random.Random(0).sample(texts, min(len(texts), most, limits.ENOUGH_TEXTS))
