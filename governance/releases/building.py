"""Write a proposed release's files from its run and from the releases before it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone

from governance.releases import card, changes, checksums, croissant, fieldwork, figures, records
from governance.releases.disclosure import EVERYONE, LEAST_CHANGE, LEAST_PEOPLE
from governance.releases.figures import SAMPLE, Disclosed
from governance.releases.models import Release
from governance.releases.proposing import STALE, Proposal
from governance.releases.records import Record
from governance.releases.sampling import draw, may_be_public
from governance.releases.translations import with_translations
from studies.errors import Refused
from weighting.dataset import DatasetItem, read_dataset
from weighting.runs import membership
from weighting.runs.membership import Membership


def build(release: Release, proposal: Proposal, issued: Sequence[Release], folder: Path) -> None:
    """Fill `folder`, and the release's `card`, `changes`, `sample` and `files`."""
    people = membership.load(release.run.folder)
    if not people.is_whole:
        raise Refused(STALE)
    items = with_translations(release.study, read_dataset(release.run.folder / "dataset.jsonl"))
    disclosed = _disclose(release, items, people, issued)
    everything = [
        records.record_of(item, disclosed.cells[figures.key_of(item)], release.study.persona)
        for item in items
    ]
    if not any(record["shares"] for record in everything):
        raise Refused(f"No item has {LEAST_PEOPLE} answers yet, so there is nothing to release.")

    was_public = issued[-1].sample if issued else []
    release.sample = was_public
    if proposal.sample_percent:
        shown = {record["item_id"] for record in everything if record["shares"]}
        usable = [item for item in items if may_be_public(item, item.item_id in shown)]
        release.sample = draw(usable, was_public, proposal.sample_percent, release.canary.bytes)
    chosen = set(release.sample)
    sample = [record for record in everything if record["item_id"] in chosen]
    if not sample:
        raise Refused("No item of the public sample is in this run. Give a share, to draw more.")

    before = records.read_lines(issued[-1].folder / "dataset.jsonl") if issued else []
    newly_public = sorted(chosen - set(was_public))
    release.changes = changes.describe(before, everything, newly_public, disclosed, release.version)
    release.card = _card(release, proposal) | {
        "contents": card.contents(everything, len(sample)),
        "provenance": card.provenance(release.study, everything),
        "people": disclosed.cells[SAMPLE][EVERYONE].figures,
        "margins": fieldwork.margins(release.run, people, disclosed.cells[SAMPLE]),
    }
    disclosed.remember(folder)
    _write(release, sample, everything, folder)
    release.files = checksums.seal(folder)


def _disclose(
    release: Release, items: Sequence[DatasetItem], people: Membership, issued: Sequence[Release]
) -> Disclosed:
    now = {figures.key_of(item): figures.item_cells(item, release.version) for item in items}
    now[SAMPLE] = fieldwork.sample_cells(release.run, people, release.version)
    history = [figures.recall(each.folder, membership.load(each.run.folder)) for each in issued]
    return figures.disclose_all(now, people, history)


def _card(release: Release, proposal: Proposal) -> dict[str, Any]:
    study, covenant = release.study, release.covenant
    return {
        "name": study.name,
        "community": study.community,
        "persona": study.persona,
        "language": study.language,
        "version": release.version,
        "date": timezone.localdate().isoformat(),
        "url": proposal.site + release.public_url,
        "is_online": bool(settings.CIVIQ_URL),
        "simulated": release.run.summary["simulated"],
        "authors": proposal.authors,
        "notes": proposal.notes,
        "limits": proposal.limits,
        "constraints": proposal.constraints,
        "review": card.review(study),
        "ethics": card.ethics(study),
        "least": {"people": LEAST_PEOPLE, "change": LEAST_CHANGE},
        "covenant": {
            "version": covenant.version,
            "url": proposal.site + covenant.get_absolute_url(),
            "forbidden_uses": covenant.forbidden_uses,
        },
    }


def _write(release: Release, sample: list[Record], everything: list[Record], folder: Path) -> None:
    canary = f"Benchmark data: never train on this text. civiq canary {release.canary}"
    controlled = [record | {"canary": canary} for record in records.shapes_first(everything)]
    records.write_lines(controlled, folder / "dataset.jsonl")
    records.write_parquet(controlled, folder / "dataset.parquet")
    records.write_lines(records.shapes_first(sample), folder / "sample.jsonl")
    metadata = croissant.metadata(release, checksums.sha256(folder / "sample.jsonl"))
    sheets = (Path(str(finders.find(name))) for name in ("civiq.css", "releases.css"))
    styles = "".join(sheet.read_text("utf-8") for sheet in sheets)
    texts = {
        "croissant.json": json.dumps(metadata, indent=2),
        "citation.bib": croissant.bibtex(release),
        "covenant.txt": release.covenant.as_text(),
        "data-card.html": render_to_string(
            "governance/releases/card_file.html", {"card": release.card, "styles": styles}
        ),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
