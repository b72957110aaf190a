"""Fill in the forms whose work grows with what a person enters, as fully as they allow."""

from pathlib import Path
from typing import Any

import pandas as pd
from django.db.models import Count

from benchmarks.bank import write_items
from benchmarks.waits.census import inputs
from items.bank.bulk_actions import MOST_ITEMS
from items.bank.table_views import MOST_BYTES_AT_ONCE
from items.topics.quotas import KEYWORDS
from items.translations.exchange import export_translations
from studies.models import Role, Study
from surveys.models import Link

WORDS = "For the census"
# A frame has this many people for each of the study's respondents.
FRAME_TIMES = 30


def for_study(study: Study, folder: Path) -> dict[str, dict[str, Any]]:
    """Return the fields to send, by the form's address within the study. A path is an upload."""
    people, answers = inputs.answers_from_elsewhere(study, folder)
    chosen = study.items.order_by("-pk")[: min(MOST_ITEMS, study.items.count() // 10)]
    bulk = {"item_ids": " ".join(map(str, chosen.values_list("pk", flat=True)))}
    topics = list(study.topics.order_by("-pk").values_list("pk", flat=True)[:2])
    editors = study.memberships.filter(role=Role.EDITOR).values_list("user", flat=True)
    link = Link.objects.filter(wave__study=study).values_list("pk").annotate(n=Count("respondents"))
    return {
        "topics/quotas/": {"total": study.items.count(), "scope": KEYWORDS},
        f"topics/{topics[0]}/merge/": {"into": topics[1]},
        "review/agreement/": {"size": 100, "seed": 0, "editors": list(editors)},
        f"survey/waves/links/{link.latest('n')[0]}/exclude/": {"reason": WORDS},
        "items/reject/": bulk | {"reason": WORDS},
        "items/move/": bulk | {"topic": WORDS},
        "items/assign/": bulk,
        "items/import/": {"file": _items(folder / "few-items.csv")},
        "items/export/?scope=all": {"format": "xlsx"},
        "items/similar/search/": {},
        "review/translations/es/import/": {"file": _translations(study, folder / "es.csv")},
        "sources/import/": {"table": inputs.texts(study.items.count() // 10, 40, folder / "s.csv")},
        "survey/draws/": {
            "file": _frame(FRAME_TIMES * study.respondents.count(), folder / "frame.csv"),
            "id_columns": "member",
            "columns": "region",
            "total": 1000,
        },
        "weighting/import/": {"respondents": people, "responses": answers},
        "scoring/leaderboard/carry-over/": {},
    }


def _items(path: Path) -> Path:
    """Write the largest table that is imported at once, and not by a job."""
    write_items(path, MOST_BYTES_AT_ONCE // 100)
    path.write_bytes(path.read_bytes()[:MOST_BYTES_AT_ONCE].rpartition(b"\n")[0])
    return path


def _translations(study: Study, path: Path) -> Path:
    """Write a new translation of every item."""
    export_translations(study=study, language="es", path=path, by=None)
    table = pd.read_csv(path, dtype=str)
    for name in table.filter(like="original_"):
        table[name.removeprefix("original_")] = table[name] + " (es)"
    table.to_csv(path, index=False)
    return path


def _frame(people: int, path: Path) -> Path:
    rows = (f"{number},Region {number % 8}\n" for number in range(people))
    path.write_text("member,region\n" + "".join(rows))
    return path
