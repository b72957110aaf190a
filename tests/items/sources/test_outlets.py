"""From an outlet's address to sources with topics, against servers that these tests start."""

import gzip
import re
from datetime import date
from itertools import pairwise

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from civiq import cli
from items.drafting.models import Unit
from items.sources import host_delays, limits, tasks
from items.sources.models import Arrival, Article
from items.sources.outlets import decisions, services
from items.sources.queue import Offer, queue
from items.sources.services import add_source
from items.topics import pool
from studies import jobs
from studies.jobs import worker
from tests.fixtures.site import DESKTOP, PHONE, assert_usable
from tests.items.sources.outlet_sites import Story, index, publish, rss, sitemap, wordpress

PAGES = "/studies/harbour/sources/outlets/"
TITLES = ["Pier rents rise", "Ferry strike ends", "A quiet week", "Rent on the pier", "Ferry fares"]


@pytest.fixture
def topics(study):
    return [study.topics.create(name=name) for name in ("Pier rents", "Ferries")]


@pytest.fixture
def gazette(site, topics):
    stories = publish(site, TITLES)
    wordpress(site, stories)
    return stories


@pytest.fixture
def listed(study, topics):
    """Sixty articles whose outlet nothing visits."""
    outlet = study.outlets.create(address="http://127.0.0.1/", name="Gazette", key="k")
    for number in range(60):
        article = outlet.articles.create(
            study=study,
            key=str(number),
            url=f"http://127.0.0.1/{number}",
            title=f"<b>Ferry</b> {number}",
            dated_on=date(2021, 1 + number // 10, 1),
        )
        article.matches.create(topic=topics[number % 2], place="title")
    return outlet


def decide(submit, action, query="", **more):
    fields = {"action": action, "scope": "all", "newest": 10**9} | more
    return submit(f"outlets/articles/decide/?{query}", **fields)


def undo(submit, page):
    return submit(re.search(r'sources/(outlets/articles/undo/\d+/)"', page.text)[1])


def filed(study):
    return sorted(study.sources.values_list("title", "topics__name"))


def count(study, status):
    return study.articles.filter(status=status).count()


def test_an_outlet_becomes_sources_with_topics_and_a_second_run_adds_only_the_new(
    study, submit, site, gazette
):
    site.add("/robots.txt", f"Sitemap: {site.url}/index.xml")
    site.add("/index.xml", index([f"{site.url}/posts.xml.gz", f"{site.url}/post_tag-sitemap.xml"]))
    older = site.add("/ferry-timetable", "An older text.")
    urls = [older, f"{site.url}/", *(each.url.rstrip("/") for each in gazette)]
    for url in urls[2:]:
        site.add(url.removeprefix(site.url), status=301, Location=f"{url}/")
    site.add("/posts.xml.gz", gzip.compress(sitemap(urls).encode()))

    page = submit("outlets/", address=site.url)
    assert "6 new articles" in page.text
    assert "<mark>Pier</mark> <mark>rents</mark> rise" in page.text
    assert "A quiet week" not in page.text
    assert not any("news" in path or "tag" in path or "comments" in path for path in site.paths)
    assert "Next: draft items" in decide(submit, "accept").text
    expected = [
        ("An older text.", "Ferries"),
        ("Ferry fares", "Ferries"),
        ("Ferry strike ends", "Ferries"),
        ("Pier rents rise", "Pier rents"),
        ("Rent on the pier", "Pier rents"),
    ]
    assert filed(study) == expected
    dates = dict(study.sources.values_list("url", "published_on"))
    # A sitemap's date is that of the last change, which is not when the article came out.
    assert (dates[gazette[0].url], dates[older]) == (date(2021, 1, 5), None)

    site.visits.clear()
    wordpress(site, publish(site, ["A new ferry"], start=5) + gazette)
    assert "1 new article" in submit("outlets/", address=f"{site.url}/?utm_medium=x").text
    decide(submit, "accept")
    assert filed(study) == [("A new ferry", "Ferries"), *expected]
    again = ["/", "/feed/", "/index.xml", "/feed/?paged=2", "/news/5/"]
    assert [path for path in site.paths if path != "/robots.txt"] == again
    assert (study.outlets.count(), study.articles.count()) == (1, 7)


def test_what_came_in_by_hand_is_not_offered_or_fetched_again(study, submit, site, topics):
    stories = publish(site, [*TITLES[:2], "The long story of the ferry", "Ferry fares"])
    spelt = stories[3].url.replace("http:", "https:").rstrip("/") + "?fbclid=1#top"
    add_source(study=study, title="Pasted", text="One", url=spelt, by=None)
    add_source(study=study, title="The long story of the Ferry", text="Two", by=None)
    submit("fetch/", url=stories[2].url)
    submit("outlets/", address=site.add("/rss", rss(stories)))
    assert (count(study, "known"), count(study, "open")) == (3, 1)
    add_source(study=study, title="Meanwhile", text="Three", url=stories[0].url, by=None)
    assert "has 1 more of them already" in decide(submit, "accept").text
    assert study.sources.count() == 4
    assert [path for path in site.paths if "news" in path] == ["/news/1/"]


def test_robots_txt_holds_for_listings_articles_and_redirects(study, submit, site, topics):
    site.add("/robots.txt", "User-agent: *\nDisallow: /*/1/\nDisallow: /*paged=\nCrawl-delay: 0.05")
    stories = publish(site, ["Ferry one", "Ferry two", "Ferry three", "Ferry four"])
    site.add("/news/2/", status=302, Location="/news/1/")
    wordpress(site, stories, per_page=3)
    assert "paged=2 is closed to programs" in submit("outlets/", address=site.url).text
    assert all(b - a >= 0.05 for (_, a, _), (_, b, _) in pairwise(site.visits))
    site.visits.clear()
    assert "2 could not be fetched" in decide(submit, "accept").text
    assert site.paths == ["/robots.txt", "/news/3/", "/news/2/"]
    assert all(b - a >= 0.05 for (_, a, _), (_, b, _) in pairwise(site.visits))


def test_a_robots_txt_that_fails_allows_nothing(submit, site, gazette):
    site.add("/robots.txt", status=500)
    assert "robots.txt answered 500" in submit("outlets/", address=site.url).text
    assert site.paths == ["/robots.txt"]


def test_private_addresses_inside_a_listing_are_refused(study, submit, site, new_site, topics):
    inner = new_site("127.0.0.2")
    hop = site.add("/hop", status=302, Location=inner.add("/b", "Secret"))
    stories = [Story(url, "Ferry") for url in (inner.add("/a", "Secret"), hop, "javascript:x()")]
    feed = site.add("/rss", rss(stories, f'<atom:link rel="next" href="{inner.url}/2"/>'))
    page = submit("outlets/", address=site.add("/map", index([feed, f"{inner.url}/map"]))).text
    assert "127.0.0.2 is a private or local address" in page
    assert "1 entry was left out" in page
    decide(submit, "accept")
    assert study.arrivals.filter(note__contains="private or local").count() == 2
    assert (inner.connections, study.sources.count()) == (0, 0)


def test_loops_and_endless_listings_end(study, submit, site, gazette, monkeypatch):
    for path in ("/feed/", "/feed/?paged=2", "/feed/?paged=3"):
        site.add(path, rss(gazette))
    submit("outlets/", address=site.add("/map", index([f"{site.url}/map", f"{site.url}/feed/"])))
    assert site.paths == ["/robots.txt", "/map", "/feed/", "/feed/?paged=2"]
    monkeypatch.setattr(limits, "LISTINGS", 3)
    monkeypatch.setattr(limits, "OUTLET_ARTICLES", 3)
    maps = [site.add(f"/{n}.xml", sitemap(f"{site.url}/{n}{m}" for m in "ab")) for n in range(9)]
    page = submit("outlets/", address=site.add("/many", index(maps))).text
    assert "limit of 3 feed pages" in page
    assert "at most 3 articles" in page
    assert (study.articles.count(), "/2.xml" in site.paths) == (8, False)


def test_a_check_that_missed_a_page_or_was_cancelled_is_made_good(
    study, staff, submit, site, gazette, monkeypatch
):
    site.add("/feed/?paged=3", status=403)
    assert "answered 403" in submit("outlets/", address=f"{site.url}/feed/").text
    wordpress(site, gazette)
    assert "1 new article" in submit("outlets/", address=f"{site.url}/feed/").text

    wordpress(site, publish(site, "abcd", start=5) + gazette)
    monkeypatch.setattr(tasks, "TURN_SECONDS", 0)
    monkeypatch.setattr(jobs, "others_wait", lambda: True)
    job = services.start_check(outlet=study.outlets.get(), by=staff.editor)
    worker.run_next()
    jobs.cancel(job=job, by=None)
    assert study.articles.count() == 7
    submit("outlets/", address=f"{site.url}/feed/")
    assert study.articles.count() == 9


def test_the_first_day_ends_the_paging(study, submit, site, gazette):
    submit("outlets/", address=f"{site.url}/feed/", since="2021-01-04")
    assert (study.articles.count(), site.paths[-1]) == (2, "/feed/?paged=2")
    submit("outlets/", address=f"{site.url}/feed/")
    assert study.articles.count() == 5


def test_an_address_that_lists_nothing_says_what_to_do(submit, site):
    assert "and not its name" in submit("outlets/", address="Harbour Gazette").text
    page = submit("outlets/", address=site.add("/", "<p>Welcome")).text
    assert "No feed or sitemap was found" in page


def test_all_that_match_spans_pages_keeps_to_the_filters_and_can_be_undone(study, submit, listed):
    page = decide(submit, "dismiss")
    assert count(study, "dismissed") == 60
    undo(submit, page)
    assert "undone already" in undo(submit, page).text
    decide(submit, "dismiss", "topic=ferries&start=2021-02-01&end=2021-03-31")
    assert count(study, "dismissed") == 10
    for query in ("topic=Nothing", "start=soon", "outlet=0", "status=dismissed"):
        assert "nothing was changed" in decide(submit, "accept", query).text
    decide(submit, "dismiss", newest=study.articles.order_by("pk")[4].pk)
    assert (count(study, "dismissed"), count(study, "accepted")) == (15, 0)


def test_a_chosen_topic_outlives_matching_and_merging_and_can_be_undone(
    study, submit, listed, topics
):
    article = study.articles.order_by("pk").first()
    page = decide(submit, "topic", scope="ticked", ticked=[article.pk], new_topic="Tides")
    assert "topics have changed" in page.text
    assert "topics have changed" not in submit("outlets/articles/match/").text
    assert [str(each) for each in article.matches.all()] == ["Tides chosen by hand"]
    assert topics[1].matches.count() == 59
    undo(submit, page)
    assert [str(each) for each in article.matches.all()] == ["Pier rents in the title"]
    pool.merge(topic=topics[1], into=topics[0], by=None)
    assert topics[0].matches.count() == 60


def test_undoing_an_acceptance_removes_only_sources_that_nothing_was_built_on(
    study, submit, site, gazette, topics
):
    add_source(study=study, title="Mine", text="The text of article 0.", by=None)
    submit("outlets/", address=site.url)
    page = decide(submit, "accept")
    used = study.sources.get(title="Ferry fares")
    Unit.objects.create(source=used, topic=topics[1], kind="value", part=0)
    assert "Removed 2 sources that had been fetched. 1 stays accepted" in undo(submit, page).text
    assert {source.title for source in study.sources.all()} == {"Mine", "Ferry fares"}
    decide(submit, "accept")
    assert study.sources.count() == 4


def test_the_running_job_takes_up_later_acceptances_and_drops_undone_ones(
    study, staff, submit, site, gazette, monkeypatch
):
    submit("outlets/", address=site.url)
    four = study.articles.exclude(title="A quiet week")
    first = decisions.accept(study=study, articles=four, by=staff.editor)
    report = jobs.report

    def change_mind(*job, **progress):
        if first.articles.exists():
            decisions.undo(decision=first, by=staff.editor)
            quiet = study.articles.filter(title="A quiet week")
            decisions.accept(study=study, articles=quiet, by=staff.editor)
        report(*job, **progress)

    monkeypatch.setattr(jobs, "report", change_mind)
    worker.run_next()
    assert filed(study) == [("A quiet week", None)]
    # The second was under way already, and is thrown away.
    assert [path for path in site.paths if "news" in path] == ["/news/4/", "/news/3/", "/news/2/"]
    assert not worker.run_next()


def test_a_url_that_failed_by_hand_is_tried_again_when_accepted(study, submit, site, gazette):
    queue(study=study, offers=[Offer.of_url(gazette[0].url)], by=None).arrivals.update(
        status=Arrival.Status.FAILED
    )
    submit("outlets/", address=site.url)
    decide(submit, "accept", "q=fares")
    assert (study.arrivals.get().status, study.sources.get().topics.get().name) == (
        "added",
        "Ferries",
    )


def test_accepting_tells_the_least_time_that_the_pauses_take(study, listed):
    study.outlets.update(pause=10)
    decision = decisions.accept(study=study, articles=Article.objects.all(), by=None)
    assert str(decision) == "Accepted 60 articles. Fetching them takes at least 10 minutes."
    assert host_delays.seconds_for([(101, 1.0), (11, 2.0)], 1.0) == 201
    assert host_delays.seconds_for([(10, 0.0)] * 8, 1.0) == 20


def test_the_list_takes_no_query_for_each_row(editor, listed):
    with CaptureQueriesContext(connection) as queries:
        page = editor.get(f"{PAGES}articles/").text
    assert "<b>Ferry" not in page
    assert len(queries) < 50


@pytest.mark.django_db(transaction=True)
def test_the_command_lists_and_then_accepts(study, site, gazette, capsys):
    words = ["sources", "outlet", site.url, "--study", "harbour"]
    assert (cli.main(words), study.sources.count()) == (0, 0)
    assert "5 new articles; 4 with a topic to decide" in capsys.readouterr().err
    assert (cli.main([*words, "--accept"]), study.sources.count()) == (0, 4)


def test_an_editor_decides_in_a_browser(open_as, study, staff, listed):
    page = open_as(staff.editor, f"{PAGES}articles/", DESKTOP)
    assert_usable(page)
    boxes = page.locator("[name=ticked]")
    page.get_by_label("All 60 that match").check()
    boxes.nth(1).click()
    boxes.nth(3).click(modifiers=["Shift"])
    page.get_by_label("New topic").fill("Tides")
    page.keyboard.press("Enter")
    page.get_by_text("Filed 3 articles").wait_for()
    page.get_by_label("Tick this page").check()
    page.get_by_role("button", name="Dismiss 50").click()
    page.get_by_text("Dismissed 50 articles").wait_for()
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("50 articles are back").wait_for()
    assert count(study, "open") == 60
    assert_usable(open_as(staff.editor, f"{PAGES}articles/", PHONE))
