"""Wide exports, the deletion of a closed study's respondents, and an idle server's memory."""

import asyncio
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from statistics import median
from typing import TYPE_CHECKING

import psutil

from benchmarks.survey import servers
from benchmarks.waits import Bench, Row, civiq, open_site, timed
from weighting.exports.choices import FORMATS, Choice

if TYPE_CHECKING:
    from studies.models import Job, Study

MOST_OVER_LIBRARY = 1.2
LEAST_DELETED_A_SECOND = 300
MOST_SAVE_SECONDS = 1
MOST_MEGABYTES = 350
# A server is idle once it has no worker and its processes have been this quiet for two seconds.
IDLE_SHARE_OF_A_CORE = 0.05


def rows(bench: Bench) -> Iterator[Row]:
    open_site(bench.paper_home())
    from studies.models import Study
    from weighting.exports.tasks import build_export

    study = Study.objects.get()
    yield from _wide_exports(study, bench)
    with servers.civiq() as server:
        yield _memory(server, "Memory of an idle `civiq serve`")
        _wait_for(build_export.start(study=study, by=None, format="csv", shape="long"))
        yield _deletion(study, server)
        yield _memory(server, "The same after a long export, the deletion and the phones")


def _wide_exports(study: "Study", bench: Bench) -> Iterator[Row]:
    """The floor writes the wide table alone, from single floats with NaN in the gaps.

    Both libraries take longer over the export's own frame, whose codes are nullable integers.
    """
    import pyreadstat

    from tabular.spss_stata_writer import LABELLED
    from weighting.exports.bundle import sheets_of

    sheet = sheets_of(study, Choice("sav", "wide"), None)[0]["wide"]
    codes = sheet.frame.select_dtypes(["Int8", "Int32"]).columns
    # The copy joins the columns into one block.
    frame, labels = sheet.frame.astype(dict.fromkeys(codes, "float32")).copy(), sheet.labels("")
    questions = {name: LABELLED[".dta"].variable.fit(t) for name, t in labels.variables.items()}
    floors = {
        "sav": lambda: pyreadstat.write_sav(
            frame,
            bench.scratch / "floor.sav",
            column_labels=questions,
            variable_value_labels=labels.values,
            row_compress=True,
        ),
        "dta": lambda: frame.to_stata(
            bench.scratch / "floor.dta",
            write_index=False,
            version=118,
            variable_labels=questions,
            value_labels=labels.values,
        ),
    }
    for suffix, library in (("sav", "pyreadstat"), ("dta", "pandas")):
        choice = "--format", suffix, "--shape", "wide"
        ours = civiq("export", "--study", study.slug, "--out", bench.scratch / suffix, *choice).cpu
        floor = timed(floors[suffix]).cpu
        yield Row(
            f"A wide {FORMATS[suffix]} export of the paper's study, by `civiq export`",
            f"{ours:.1f} s of CPU, {ours / floor:.2f} times the floor",
            f"{library} writes the ready frame in {floor:.1f} s",
            f"{MOST_OVER_LIBRARY} times",
            ours <= MOST_OVER_LIBRARY * floor,
        )


def _deletion(study: "Study", server: servers.Server) -> Row:
    """The clock runs from the job's place in the queue to its end."""
    from benchmarks.scale.live import crowd
    from benchmarks.survey.study import open_survey
    from studies import closing
    from studies.closing import retention
    from studies.models import Study
    from surveys.models import Answer

    link = open_survey("beside", items=500)
    people, answers = study.respondents.count(), Answer.objects.count()
    closing.close(study=study, keep_until=study.today(), by=None)
    past = study.today() - timedelta(days=2)
    is_over = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        answering = thread.submit(asyncio.run, crowd(server.url, link.slug, is_over))
        try:
            Study.objects.filter(pk=study.pk).update(closed_on=past, keep_until=past)
            retention.delete_when_due()
            seconds = timed(lambda: _wait_for(study.jobs.get(kind=closing.forget.name))).clock
        finally:
            is_over.set()
        phones, errors = answering.result()
    saves = [wait for phone in phones for wait in phone.waits["save"] + phone.waits["finish"]]
    stored = Answer.objects.filter(turn__gt=0).count()
    is_sound = not errors and stored == len(saves) and not study.respondents.exists()
    return Row(
        f"Deleting a closed study's {people:,} respondents, of {answers // people} answers each",
        f"{people / seconds:.0f} a second",
        f"{len(phones)} phones in another study: {stored:,} of {len(saves):,} saves stored, "
        f"{len(errors)} errors; median wait {median(saves):.2f} s, longest {max(saves):.2f} s",
        f"{LEAST_DELETED_A_SECOND} a second, and saves within {MOST_SAVE_SECONDS} s",
        is_sound and people / seconds >= LEAST_DELETED_A_SECOND and max(saves) < MOST_SAVE_SECONDS,
    )


def _memory(server: servers.Server, work: str) -> Row:
    _wait_until_idle(server)
    sizes = [psutil.Process(pid).memory_full_info() for pid in server.processes()]
    resident, shared = sum(size.rss for size in sizes) / 1e6, sum(size.pss for size in sizes) / 1e6
    return Row(
        work,
        f"{resident:.0f} MB resident in {len(sizes)} processes",
        f"{shared:.0f} MB with shared pages counted once (PSS)",
        f"{MOST_MEGABYTES} MB",
        resident <= MOST_MEGABYTES,
    )


def _wait_until_idle(server: servers.Server) -> None:
    for _ in range(150):
        try:
            processes, cpu = server.processes(), server.cpu_seconds()
            time.sleep(2)
            has_worker = any("--until-idle" in psutil.Process(p).cmdline() for p in processes)
            is_quiet = server.cpu_seconds() - cpu < 2 * IDLE_SHARE_OF_A_CORE
        except (OSError, psutil.NoSuchProcess):  # One has just ended.
            continue
        if is_quiet and not has_worker and processes == server.processes():
            return
    raise TimeoutError("The server never became idle.")


def _wait_for(job: "Job") -> None:
    while job.is_active:
        time.sleep(0.1)
        job.refresh_from_db()
    if job.status != job.Status.DONE:
        raise RuntimeError(f"The job {job} is {job.status}: {job.message}")
