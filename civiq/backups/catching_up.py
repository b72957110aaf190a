"""Bring an unpacked backup up to date: migrate it, and repeat the withdrawals made since.

It runs as a process whose home is that folder, so that a withdrawal reaches the files there too.
"""

import json
import sys

from civiq.database import open_database


def catch_up(tombstones: list[tuple[str, int, int]]) -> int:
    """Returns how many people it took out."""
    from studies.models import Study
    from surveys.models import Respondent, Tombstone
    from surveys.respondent.withdrawal import withdraw
    from weighting.runs.keeping import clear_unknown_runs

    clear_unknown_runs()
    studies, removed = Study.objects.in_bulk(field_name="slug"), 0
    for slug, key, finished in tombstones:
        if study := studies.get(slug):
            if Respondent.objects.filter(pk=key).exists():
                withdraw(study=study, key=key)
                removed += 1
            kept = {"study": study, "finished_blocks": finished}
            Tombstone.objects.update_or_create(pk=key, defaults=kept)
    return removed


if __name__ == "__main__":
    from django.db import connections

    open_database()
    print(catch_up(json.load(sys.stdin)))
    connections.close_all()
