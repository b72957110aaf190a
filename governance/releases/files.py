"""Write a proposed release's files from its run and from the releases before it."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from governance.releases import (
    approvals,
    changes,
    checksums,
    composition,
    croissant,
    data_card,
    history,
    margin_shares,
    records,
    selection,
    visibility,
    waves,
)
from governance.releases.about import about
from governance.releases.data_card import Source
from governance.releases.differences import LEAST_CHANGE
from governance.releases.figures import SAMPLE, Comparison, Shown, key_of
from governance.releases.ledger import Entry
from governance.releases.modelled import card as modelled_card
from governance.releases.modelled.selection import Selection, select
from governance.releases.models import PREMISES, Release
from governance.releases.proposals import STALE, Proposal, has_model, import_statements
from governance.releases.public_sample import draw, may_be_public
from governance.releases.records import Record
from studies.errors import Refused
from surveys.language.reader import reader_of
from tabular.smallest_cell import SMALLEST_BESIDE_MODELLED, SMALLEST_CELL
from tabular.steps import steps
from weighting.cycle_collection import without_cycle_collection
from weighting.dataset import MEASURED, MODELLED, DatasetItem, stream_dataset

STAGES = _READING, _HIDING, _MODELLING, _WRITING = (
    "Reading the run",
    "Rounding and hiding the figures",
    "Working out the modelled shares",
    "Writing the files",
)


@without_cycle_collection()
def build(
    release: Release,
    proposal: Proposal,
    issued: Sequence[Entry],
    folder: Path,
    begin: Callable[[str], None],
) -> None:
    """Fill `folder`, and the release's `card`, `changes`, `sample` and `files`.

    `begin` is called with each of the `STAGES` that the release needs.
    """
    begin(_READING)
    study, run, version = release.study, release.run, release.version
    basis, approved = composition.basis_of(run), approvals.standing(study)
    statements = import_statements(study)
    if not basis.people.is_whole:
        raise Refused(STALE)
    weighed = _weighed(run.folder / "dataset.jsonl", basis.withheld)
    named = [group for group in run.named_groups if group.name not in basis.withheld]
    if not (placed := selection.still_approved(study, weighed, approved)):
        raise Refused("No item of this run is still approved as it was weighed. Weigh again.")
    items = selection.with_translations(study, list(placed.values()))
    sources, imported = data_card.sources_of(run, basis.people)
    is_strict = has_model(run) and not proposal.small_measured_cells
    smallest = SMALLEST_BESIDE_MODELLED if is_strict else SMALLEST_CELL
    begin(_HIDING)
    comparison = Comparison(basis, imported, list(map(history.read, issued)), smallest)
    of_items = [
        comparison.of_item(placed[place], place, version) for place in steps(placed, "item")
    ]
    of_card = {
        name: comparison.of(name, figures)
        for name, figures in composition.figures(run, basis.pooled, version).items()
    }
    of_card |= margin_shares.choose(comparison, of_card[SAMPLE], version)
    everything = [
        records.record_of(item, shown.cells, study.persona, basis.wave_names)
        for item, shown in zip(items, of_items, strict=True)
    ]
    if not any(record["shares"] for record in everything):
        raise Refused(_why_nothing(items))
    if basis.wave_names:
        everything = waves.with_changes(everything, items)

    ground_truth = MODELLED if proposal.modelled_truth else MEASURED
    pairs = list(zip(items, of_items, strict=True))
    modelled = None
    if has_model(run):
        begin(_MODELLING)
        modelled = select(run, comparison, pairs, named, version)
    everything = _with_modelled(items, everything, modelled, ground_truth)

    was_public = list(dict.fromkeys(i for entry in issued for i in entry.record["sample"]))
    release.sample = was_public
    if proposal.sample_percent:
        shown = {record["item_id"] for record in everything if record["shares"]}
        usable = [item for item in items if may_be_public(item, item.item_id in shown)]
        release.sample = draw(usable, was_public, proposal.sample_percent, release.canary.bytes)
    chosen = set(release.sample)
    sample = [record for record in everything if record["item_id"] in chosen]
    if not sample:
        raise Refused("No item of the public sample is in this run. Give a share, to draw more.")

    last = visibility.issued(study).first()
    before = records.read_lines(last.folder / "dataset.jsonl") if last else []
    left_out = [item.item_id for place, item in enumerate(weighed) if place not in placed]
    release.changes = {
        "since": last and last.version,
        "lists": changes.lists(before, everything, sorted(chosen - set(was_public)), left_out),
        "cells": changes.fates(items, of_items, modelled, version),
        "withheld": basis.withheld,
    }
    shown_by_key = dict(zip(map(key_of, items), of_items, strict=True)) | of_card
    gathered = [(entry.version, entry.record["sources"]) for entry in issued]
    release.card = _card(release, proposal) | {
        "contents": data_card.contents(everything, len(sample)),
        "provenance": data_card.provenance(study, everything),
        "dif_audit": data_card.dif_audit(everything),
        "smallest_measured_cell": smallest,
        "small_measured_cells": has_model(run) and proposal.small_measured_cells,
        "ground_truth": ground_truth,
        "modelled": modelled_card.described(study, modelled) if modelled else None,
        "waves": waves.described(everything) if basis.wave_names else None,
        "named_groups": [[group.name, group.in_words] for group in named],
        "people": composition.totals(run, of_card),
        "margins": composition.margins(run, basis.pooled, of_card),
        "fieldwork": _fieldwork(release, shown_by_key, [*gathered, (version, sources)]),
    }
    begin(_WRITING)
    history.write(release, basis, shown_by_key, sources, folder, modelled)
    released = {item.item_id: approved[item.item_id] for item in items if item.item_id in approved}
    premises = {"approved": released, "imports": statements, "groups": [g.as_json() for g in named]}
    (folder / PREMISES).write_text(json.dumps(premises))
    _write(release, sample, everything, folder)
    release.files = checksums.seal(folder)


def _weighed(path: Path, withheld: Collection[str]) -> list[DatasetItem]:
    """Read a run's items without the withheld groups, or its own modelled figures.

    Those were worked out for whole groups, and so are not safe to release.
    """
    return [
        replace(
            item,
            subgroups=tuple(cell for cell in item.subgroups if cell["variable"] not in withheld),
            modelled=(),
        )
        for item in stream_dataset(path)
    ]


def _with_modelled(
    items: Sequence[DatasetItem], lines: list[Record], modelled: Selection | None, ground_truth: str
) -> list[Record]:
    if modelled and modelled.items:
        return [
            records.with_modelled(line, modelled.items.get(key_of(item)), ground_truth)
            for item, line in zip(items, lines, strict=True)
        ]
    if ground_truth == MODELLED:
        raise Refused(
            f"No item can have modelled figures, since fewer than {LEAST_CHANGE} people account "
            "for each one’s change. Gather more answers, or keep the measured ground truth."
        )
    return lines


def _why_nothing(items: Sequence[DatasetItem]) -> str:
    if all(item.n < SMALLEST_CELL for item in items):
        return f"No item has {SMALLEST_CELL} answers yet, so there is nothing to release."
    return (
        f"Fewer than {LEAST_CHANGE} people would account for each item’s figures, or for how they "
        "differ from an earlier release, so all are hidden. Gather more answers, and weigh again."
    )


def _fieldwork(
    release: Release, shown: Mapping[str, Shown], gathered: Sequence[tuple[int, list[Source]]]
) -> list[dict[str, Any]]:
    """Describe the answers of each release whose figures this one shows, the newest first."""
    counts = Counter(
        c.source for each in shown.values() if each.item_id for c in each.cells.values()
    )
    used = {cell.source for each in shown.values() for cell in each.cells.values()}
    return [
        {
            "version": version,
            "cells": counts[version],
            "sources": data_card.for_card(data_card.as_corrected(release.study, sources)),
        }
        for version, sources in reversed(gathered)
        if version in used
    ]


def _card(release: Release, proposal: Proposal) -> dict[str, Any]:
    study, covenant = release.study, release.covenant
    return {
        "name": study.name,
        "community": study.community,
        "persona": study.persona,
        "language": study.language,
        "version": release.version,
        "date": study.today().isoformat(),
        "url": proposal.site + release.public_url,
        "is_online": bool(settings.CIVIQ_URL),
        "simulated": release.run.summary["simulated"],
        "authors": proposal.authors,
        "notes": proposal.notes,
        "limits": proposal.limits,
        "constraints": proposal.constraints,
        "review": data_card.review(study),
        "ethics": data_card.ethics(study),
        "least": {"people": SMALLEST_CELL, "change": LEAST_CHANGE},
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
    texts = {
        "croissant.json": json.dumps(metadata, indent=2),
        "citation.bib": croissant.bibtex(release),
        "covenant.txt": release.covenant.as_text(),
        "data-card.html": _card_file(release),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())


def _card_file(release: Release) -> str:
    """Render the card as a page that needs no other file, in the study's own language."""
    reader = reader_of(release.study, release.study.language)
    names = ("civiq.css", "public.css", "releases.css")
    context = {
        "card": release.card,
        "about": about(release.card, reader),
        "reader": reader,
        "styles": "".join(Path(str(finders.find(name))).read_text("utf-8") for name in names),
    }
    return render_to_string("governance/releases/card_file.html", context)
