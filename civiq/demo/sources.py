"""The demo's model-written sources, and drafts from them that editors can work on."""

import tomllib
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from django.utils import timezone

from civiq.demo.bank import PROVENANCE
from items.kinds.base import SCALE
from items.new_items import NewItem, add_items
from items.sources.models import Arrival
from items.sources.queue import Offer, queue
from items.topics.names import topics_named
from items.wording import Wording
from studies import audit
from studies.jobs import worker
from studies.models import Study, User
from tabular.writing import write_table

NOTES = Path(__file__).with_suffix(".toml")
OUTLET = "Model-written for the demo"


def add(study: Study, staff: dict[str, User]) -> None:
    lead = staff["demo-lead"]
    notes = tomllib.loads(NOTES.read_text(encoding="utf-8"))["notes"]
    with TemporaryDirectory() as folder:
        table = Path(folder) / "model-written-notes.csv"
        write_table(pd.DataFrame(map(_row, notes)), table)
        offer = Offer.of_upload(Arrival.Kind.TABLE, table.name, table)
        worker.run(queue(study=study, offers=[offer], by=lead))
    drafts = []
    for note in notes:
        source = study.sources.get(title=note["title"])
        topics = list(topics_named(study, note["topics"]).values())
        drafts += [
            NewItem(
                kind="knowledge" if "answer" in draft else "value",
                wording=_wording(draft),
                topic=topics[0],
                provenance=PROVENANCE,
                source=source,
                model="demo",
                rank=rank,
            )
            for rank, draft in enumerate(note["drafts"])
        ]
    add_items(study=study, new=drafts, by=lead)
    audit.record("items.drafted", "the demo’s notes", study=study, by=lead, count=len(drafts))


def _row(note: dict[str, Any]) -> dict[str, str]:
    return {
        "title": note["title"],
        "text": note["text"],
        "topic": "; ".join(note["topics"]),
        "outlet": OUTLET,
        "date": str(timezone.localdate() - timedelta(days=note["age"])),
    }


def _wording(draft: dict[str, Any]) -> Wording:
    parts = {name: part for name, part in draft.items() if name != "flaw"}
    return Wording(**parts | {"options": tuple(draft.get("options", SCALE))})
