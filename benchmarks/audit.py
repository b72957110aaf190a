"""Time the audit trail's page, a search and the export, with 100,000 entries.

    python benchmarks/audit.py

The cost of a request is its median CPU time.
"""

import os
import time
from statistics import median
from tempfile import TemporaryDirectory

from civiq.database import open_database

ENTRIES = 100_000
REQUESTS = (("get", ""), ("get", "?q=wording+777"), ("post", "export/"))


def measure() -> None:
    from django.core.management import call_command
    from django.test import Client

    from studies.accounts import staff
    from studies.models import AuditEntry, Role, Study

    call_command("collectstatic", verbosity=0, interactive=False)
    study = Study.objects.create(slug="large", name="Large")
    lead = staff.add(study=study, username="lead", roles=[Role.LEAD], by=None)
    AuditEntry.objects.bulk_create(
        AuditEntry(
            study=study,
            actor=lead,
            who=lead.username,
            action=f"item.step_{number % 40}",
            subject=f"Item {number}",
            detail={"round": 1, "reason": "The wording leads the reader."},
        )
        for number in range(ENTRIES)
    )
    client = Client(headers={"host": "localhost"})
    client.force_login(lead)
    for method, path in REQUESTS:
        costs = []
        for _ in range(3):
            start = time.process_time()
            response = getattr(client, method)(f"/studies/large/audit-trail/{path}")
            size = len(response.getvalue())
            costs.append(time.process_time() - start)
            assert response.status_code == 200
        print(f"audit-trail/{path:<16} {median(costs):5.2f} s {size:>12,} bytes")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(CIVIQ_HOME=home, DJANGO_SETTINGS_MODULE="civiq.settings")
        open_database(may_found=True)
        measure()
