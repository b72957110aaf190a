"""Tables of sources, from the browser and from the command."""

import subprocess
import sys
import threading
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from civiq import cli
from items.sources import limits, tasks
from items.sources.imports import import_listing
from items.sources.models import Arrival
from items.sources.queue import Offer, queue
from items.sources.table import read_listing
from studies import jobs
from studies.jobs import worker
from studies.models import AuditEntry
from tabular.errors import InputError
from tests.fixtures import command_environment
from tests.fixtures.study import PRESET, write_rows


def table(*lines):
    return SimpleUploadedFile("list.csv", "\n".join(lines).encode())


def stored(study):
    return {
        (
            each.title,
            each.text,
            each.outlet,
            each.published_on,
            *map(str, each.topics.order_by("name")),
        )
        for each in study.sources.all()
    }


def test_texts_and_urls_come_in_and_a_second_import_changes_nothing(study, submit, site):
    lines = [
        "Our reading list;2021",
        "",
        "Date;URL;Text;Topic;Outlet;Notes",
        f"26/01/2021;{site.add('/a', 'Fetched')};;Piers;Gazette;",
        f";{site.url}/a#again;;Rents;;",
        f'01/02/2021;{site.url}/never;Pasted;"piers; Tides";;x',
    ]
    page = submit("import/", table=table(*lines))
    assert "1 added, 1 to fetch, 1 listed before. Columns not used: &#x27;Notes" in page.text
    expected = {
        ("Fetched", "Fetched", "Gazette", date(2021, 1, 26), "Piers", "Rents"),
        ("Pasted", "Pasted", "", date(2021, 2, 1), "Piers", "Tides"),
    }
    assert stored(study) == expected
    entries = AuditEntry.objects.count()
    assert "0 added, 0 to fetch, 3 listed before" in submit("import/", table=table(*lines)).text
    assert (stored(study), site.paths, AuditEntry.objects.count()) == (expected, ["/a"], entries)


def test_a_later_table_gives_a_fetched_source_more_topics(study, submit, site):
    url = site.add("/a", "Fetched")
    for topic in ("Piers", "Rents"):
        submit("import/", table=table("url,topic", f"{url},{topic}"))
    assert stored(study) == {("Fetched", "Fetched", "127.0.0.1", None, "Piers", "Rents")}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",,Piers,", "it has no url or text"),
        ("www.example.org,,,", "not a web address"),
        (",Text,,01/02/2021", "day or the month first"),
        (f",Text,{'x' * 201},", "topic is over the limit"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored_or_fetched(study, submit, site, row, cause):
    rows = ["url,text,topic,date", f"{site.url}/a,,Piers,", ",Fine,Piers,", row]
    page = submit("import/", table=table(*rows)).text
    assert "list.csv, row 4: " in page
    assert cause in page
    assert (study.sources.count(), study.topics.count(), site.connections) == (0, 0, 0)


def test_an_uploaded_table_cannot_name_a_file(study, submit, tmp_path):
    (own := tmp_path / "own.txt").write_text("Secret")
    assert "row 2: it names a file" in submit("import/", table=table("file", str(own))).text
    submit("import/", table=table("file,text", f"{own},Typed"))
    assert [source.text for source in study.sources.all()] == ["Typed"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("link,title\na,b", "needs a column 'url' or 'text'; its columns are 'link', 'title'"),
        ("url,title", "no rows"),
        ("text\n" + "a\n" * (limits.TABLE_ROWS + 1), "limit of 20,000 rows"),
        ("file\ngone.txt", r"row 2: .*gone\.txt does not exist"),
    ],
    ids=["columns", "empty", "long", "missing"],
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, content, cause):
    (tmp_path / "list.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_listing(tmp_path / "list.csv", folder=tmp_path)


def test_rows_are_stored_by_the_batch(study, tmp_path):
    rows = [{"text": f"Text {number}", "topic": "Piers"} for number in range(1000)]
    listing = read_listing(write_rows(tmp_path / "list.csv", rows))
    with CaptureQueriesContext(connection) as queries:
        import_listing(study=study, listing=listing, by=None)
    assert study.topics.get().sources.count() == 1000
    assert len(queries) < 40


def test_failures_are_listed_and_only_they_are_retried(study, submit, site):
    urls = [site.add("/a", "First"), f"{site.url}/b", f"{site.url}/c"]
    assert submit("import/", table=table("url", *urls)).text.count("answered 404") == 2
    site.add("/b", "Second")
    submit("arrivals/retry/")
    assert site.paths == ["/a", "/b", "/c", "/b", "/c"]
    assert "answered 404" not in submit("arrivals/dismiss/").text
    assert study.sources.count() == 2


def test_a_busy_host_is_asked_again_after_the_pause_that_it_names(study, submit, site):
    def busy(handler):
        site.add("/a", "At last")
        handler.send(b"", 429, Retry_After=1)

    site.pages["/a"] = busy
    submit("fetch/", url=f"{site.url}/a")
    assert study.sources.get().text == "At last"
    assert site.visits[1][1] - site.visits[0][1] >= 1


def test_a_long_job_gives_way_and_a_cancelled_one_can_be_taken_up(
    study, staff, submit, site, monkeypatch
):
    monkeypatch.setattr(tasks, "TURN_SECONDS", 0)
    offers = [Offer.of_url(site.add(f"/{name}", name)) for name in "abcd"]
    long = queue(study=study, offers=offers[:3], by=None)
    queue(study=study, offers=offers[3:], by=staff.editor)
    worker.run_next()
    worker.run_next()
    assert site.paths == ["/a", "/d"]
    jobs.cancel(job=long, by=None)
    assert study.arrivals.filter(Arrival.stalled()).count() == 2
    submit("arrivals/retry/")
    assert site.paths == ["/a", "/d", "/b", "/c"]


def test_the_shared_articles_are_read_from_their_index(shared_data):
    folder = shared_data / "articles"
    rows = read_listing(folder / "index.csv", folder=folder).rows
    assert len(rows) == 12
    assert rows[0].text == (folder / "redlining_memorandum.txt").read_text().strip()
    assert (rows[0].topics, rows[0].published_on) == (("redlining",), date(2021, 1, 26))


@pytest.mark.django_db(transaction=True)
def test_the_command_stores_what_it_can_and_retries_on_request(study, tmp_path, site, capsys):
    (tmp_path / "own.txt").write_text("From a file")
    path = write_rows(tmp_path / "list.csv", [{"file": "own.txt"}, {"url": f"{site.url}/a"}])
    words = ["sources", "import", str(path), "--study", "harbour"]
    assert [cli.main(words), cli.main(words), site.paths] == [1, 1, ["/a"]]
    assert f"{site.url}/a answered 404" in capsys.readouterr().err
    site.add("/a", "Fetched")
    assert cli.main([*words, "--retry"]) == 0
    assert {source.text for source in study.sources.all()} == {"From a file", "Fetched"}


@pytest.mark.slow
def test_the_command_goes_on_where_it_was_killed(civiq, tmp_path, site):
    created = civiq("study", "create", "harbour", "--preset", PRESET, "--lead", "lead")
    assert created.returncode == 0, created.stderr
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists" / "own.txt").write_text("From a file")
    rows = [{"file": "own.txt"}, {"url": site.add("/a", "First")}]
    write_rows(tmp_path / "lists" / "all.csv", rows + [{"url": f"{site.url}/{n}"} for n in "bc"])
    words = ["sources", "import", "lists/all.csv", "--study", "harbour"]
    allowed = {"CIVIQ_FETCH_NETWORKS": "127.0.0.1/32"}

    reached, killed = threading.Event(), threading.Event()
    site.pages["/b"] = lambda handler: (reached.set(), killed.wait(60))
    environment = command_environment(tmp_path) | allowed
    with subprocess.Popen(
        [sys.executable, "-m", "civiq", *words], cwd=tmp_path, env=environment
    ) as first:
        assert reached.wait(120)
        first.kill()
    killed.set()

    site.add("/b", "Second")
    second = civiq(*words, afresh=True, **allowed)
    assert second.returncode == 1
    assert f"{site.url}/c answered 404" in second.stderr
    assert "1 of 3 URLs could not be fetched" in second.stderr
    site.add("/c", "Third")
    assert civiq(*words, "--retry", **allowed).returncode == 0
    assert site.paths == ["/a", "/b", "/b", "/c", "/c"]
