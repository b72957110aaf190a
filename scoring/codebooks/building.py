"""Build a release's codebook from people's texts, and those of the models asked so far."""

import random
from dataclasses import asdict
from uuid import uuid4

from django.db import transaction

from governance.releases import finding
from governance.releases.models import Release
from llms.models import usable_endpoint
from scoring.codebooks import gathering
from scoring.codebooks.extracting import extractor_for
from scoring.codebooks.models import Codebook
from scoring.runs import starting
from scoring.runs.measuring import measure
from scoring.runs.models import Run, dataset_of
from scoring.texts import limits
from scoring.texts.building import build_codebook
from scoring.texts.describing import describe
from scoring.texts.grading import TEXTS
from scoring.texts.voices import people_of
from studies import audit
from studies.models import Job
from tabular.reading import read_table
from weighting.dataset import read_dataset


def build(job: Job, version: int, embedding: str, endpoint_id: int | None) -> Codebook:
    release = finding.issued(job.study).get(version=version)
    endpoint = usable_endpoint(job.study, endpoint_id) if endpoint_id else None
    items = read_dataset(dataset_of(release))
    written = gathering.written_for(release, items)
    extractor, progress = extractor_for(job, embedding, endpoint)
    texts, weights = [each.text for each in written], [each.weight for each in written]
    human = describe(texts, extractor, writers=[w.writer for w in written], progress=progress)
    sampled = _by_models(release, len(written))
    theirs = describe([text for _, text in sampled], extractor, progress=progress)
    models = [theirs] if sum(map(bool, theirs.descriptions)) >= limits.FEWEST_WRITERS else []
    book = build_codebook(human, weights, models=models, progress=progress)
    people = people_of(book, human, weights, gathering.groups_of(written, items), seed=None)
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
        starting.rescore_written(release)
    measure(release)
    return codebook


def _by_models(release: Release, most: int) -> list[tuple[int, str]]:
    """So that a value which only models voice has a code. People's texts are never outnumbered."""
    runs = release.scoring_runs.filter(is_sample=False).exclude(source=Run.Source.UPLOAD)
    texts = [
        (run.number, text)
        for run in runs.order_by("pk")
        for path in sorted(run.folder.glob(f"*{TEXTS}"))
        for text in read_table(path, required=["text"]).column("text")
    ]
    return random.Random(0).sample(texts, min(len(texts), most, limits.ENOUGH_TEXTS))
