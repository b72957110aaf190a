"""Tie a folder to a database that has a new address, or that has lost its key or its folder."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command

from civiq import home, site_check, site_lock
from civiq.backups import databases, replaced, restore, scratch
from civiq.site_check import Fault, Site
from governance.releases import ledger
from studies import closing, key_print
from studies.errors import Refused
from studies.jobs import worker
from studies.models import Study
from surveys import erasure_record
from surveys.closing import erasures
from weighting.runs import storage

# Exports and waiting uploads are not brought back, since they may hold people who have left.
_RECOVERED = ("releases", "scoring", "weighting")


def reconnect(*, backup: Path | None = None, new_key: bool = False) -> Path | None:
    """Keep every row of the database. Return the folder in which anything was set aside.

    A folder without a key gets a new one, or that of `backup` together with the files it lacks.
    """
    site = site_check.look()
    _require_fit(site, brings_key=bool(backup or new_key))
    databases.require_unused(site.folder)
    with home.on_trial(site.folder), site_lock.alone(site.folder):
        call_command("migrate", verbosity=0, interactive=False)
        if backup:
            _recover(site, backup)
        elif new_key:
            key_print.record(settings.SECRET_KEY)
            home.write_key(site.folder, settings.SECRET_KEY)
        aside = None
        if site.address != home.INSIDE and (inside := site.folder / home.DATABASE).exists():
            home.write_key(aside := replaced.create(), home.read_key(site.folder / home.SECRET_KEY))
            replaced.move_database(inside, into=aside)
        home.mark(site.folder, site.address)
        erasures.note_all()
    return aside


def _require_fit(site: Site, *, brings_key: bool) -> None:
    fault, database = site.fault(), site.describe(site.address)
    if not site.folder.is_dir():
        raise Refused(
            f"{site.folder} does not exist, so it was not tied to {database}. Check CIVIQ_HOME. "
            "If the site’s folder is really lost, create it empty, and run this again."
        )
    inside = site.folder / home.DATABASE
    if site.address != home.INSIDE and site_check.contents_of(inside).is_occupied:
        raise Refused(
            f"{site.folder} has a site of its own in {inside}, so it was not tied to {database}. "
            "Check DATABASE_URL. To give that site up, move the file out of the folder first."
        )
    if fault is Fault.NO_KEY and brings_key:
        if site.own_address() not in ("", site.address):
            raise site.refusal(Fault.OTHER_DATABASE)
    elif fault and fault not in (Fault.OTHER_DATABASE, Fault.COPY):
        raise site.refusal(fault)
    elif not (site.database.is_occupied or fault is None):
        raise Refused(f"{site.folder} cannot be tied to {database}, which holds no site.")
    elif brings_key:
        raise Refused(f"{site.folder} has the key of {database} already, and needs no other.")


def _recover(site: Site, backup: Path) -> None:
    """Take the key and the files that the folder lacks from a backup.

    The key comes last, so that this can be run again if it is cut off.
    """
    with scratch.new() as staged:
        restore.verify(backup, staged)
        if not site.accepts(key := home.read_key(staged / home.SECRET_KEY)):
            raise Refused(
                f"The key in {backup} is not the one that {site.describe(site.address)} knows. "
                "The backup is of another site, or from before the site got a new key."
            )
        erasure_record.merge(staged, into=site.folder)
        ledger.merge(staged, into=site.folder)
        for name in _RECOVERED:
            if (staged / name).exists() and not (site.folder / name).exists():
                (staged / name).rename(site.folder / name)
    storage.clear_unknown_runs()
    for study in Study.objects.all():
        present = set(study.respondents.values_list("pk", flat=True))
        for run in study.weighting_runs.select_related("job"):
            people = replaced.weighed_in(run.folder).items()
            storage.forget(run.folder, [each for each, pk in people if pk not in present])
        if study.is_forgotten:
            with worker.as_command(closing.forget, study) as job:
                closing.forgetting.send(Study, study=study, job=job)
    ledger.catch_up()
    home.write_key(site.folder, key)
