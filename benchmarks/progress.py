"""Time the progress and topic pages with 100,000 items, 1,500 topics and 180,000 reviews.

    python -m benchmarks.progress

The cost of a request is its median CPU time.
"""

import os
from tempfile import TemporaryDirectory

from civiq.database import open_database

APPROVED = 77_000
PAGES = ("review/progress/", "topics/", "topics/?page=30", "topics/coverage/", "topics/7/")


def main() -> None:
    from django.core.management import call_command

    from benchmarks.scale import pages, workshop
    from studies.accounts import staff
    from studies.models import Role, Study

    call_command("collectstatic", interactive=False, verbosity=0)
    study = Study.objects.create(slug="big")
    workshop.fill(study, APPROVED)
    client = pages.signed_in(staff.add(study=study, username="lead", roles=[Role.LEAD], by=None))
    for page in PAGES:
        visit = pages.visit(client, f"/studies/big/{page}")
        assert visit.status == 200
        print(f"{page:20} {visit.cpu:5.2f} s  {visit.queries} queries")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(CIVIQ_HOME=home, DJANGO_SETTINGS_MODULE="civiq.settings")
        open_database(may_found=True)
        main()
