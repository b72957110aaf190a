"""Take a local outlet's articles to sources through the worker, twice, and score the matching.

    python -m benchmarks.outlets [--articles 2000] [--pause 0]

With no pause, the times are civiq's own work. A real outlet adds a second for each request.
"""

import argparse
import os
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from django.utils.text import slugify

from benchmarks.outlets.site import ARTICLES, TOPICS, Site
from civiq.database import open_database


@contextmanager
def timed(step: str, site: Site) -> Iterator[None]:
    def cpu() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    began, used, visits = time.monotonic(), cpu(), len(site.visits)
    yield
    print(
        f"{step:<14} {time.monotonic() - began:7.2f} s, {cpu() - used:6.2f} s of CPU, "
        f"{len(site.visits) - visits:,} requests",
        flush=True,
    )


def score_matching() -> None:
    from items.sources.models import Article
    from items.sources.outlets.matches import topics_of
    from items.topics.matching import Matcher

    matcher = Matcher(dict(enumerate(TOPICS)))
    for listing in ("feed", "sitemap"):
        right = given = wanted = 0
        for row in ARTICLES:
            article = Article(url=f"/{slugify(row['title'])}/")
            if listing == "feed":
                article.title, article.summary = row["title"], row["summary"]
                article.categories = [row["category"]]
            found = {TOPICS[place] for place in topics_of(article, matcher)}
            labels = set(row["topics"].split(";")) - {""}
            right, given, wanted = (
                right + len(found & labels),
                given + len(found),
                wanted + len(labels),
            )
        print(f"From a {listing}: {right} of {given} matches are right, of {wanted} labels")


def measure(count: int, pause: float) -> None:
    from django.core.management import call_command
    from django.test import Client

    from items.sources import host_delays
    from studies.accounts import staff
    from studies.jobs import worker
    from studies.models import Role, Study

    def work() -> None:
        while worker.run_next():
            pass

    host_delays.PAUSE_SECONDS = pause
    call_command("collectstatic", verbosity=0, interactive=False)
    study, site = Study.objects.create(slug="large", name="Large"), Site(count)
    for name in TOPICS:
        study.topics.create(name=name)
    client, pages = Client(headers={"host": "localhost"}), "/studies/large/sources/outlets/"
    client.force_login(staff.add(study=study, username="editor", roles=[Role.EDITOR], by=None))
    client.get(pages)
    for run in ("First", "Second"):
        print(f"{run} run, at a load of {os.getloadavg()[0]:.1f}")
        with timed("Listing", site):
            client.post(pages, {"address": site.url})
            work()
        with timed("The page", site):
            assert client.get(f"{pages}articles/").status_code == 200
        with timed("Accepting", site):
            everything = {"action": "accept", "scope": "all", "newest": count}
            client.post(f"{pages}articles/decide/?matched=any", everything)
        with timed("Fetching", site):
            work()
        sources = study.sources.count()
        print(f"{sources:,} sources, {study.sources.exclude(topics=None).count():,} with topics")
        assert sources == study.articles.count() == study.arrivals.count() == count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=2_000)
    parser.add_argument("--pause", type=float, default=0.0, help="seconds between requests")
    args = parser.parse_args()
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(CIVIQ_HOME=home, DJANGO_SETTINGS_MODULE="civiq.settings")
        os.environ["CIVIQ_FETCH_NETWORKS"] = "127.0.0.1/32"
        open_database(may_found=True)
        score_matching()
        measure(args.articles, args.pause)


if __name__ == "__main__":
    main()
