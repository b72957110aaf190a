"""Check an outlet: read its feeds and sitemaps one by one, and list the articles that are new.

The trail is stored with each listing's articles, so a check that stops goes on where it left off.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from urllib.parse import urljoin

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from urllib3.util import Url

from items.sources import addresses, limits, parser_subprocess
from items.sources.dates import is_ahead
from items.sources.fetch import SAVE_IT, Missing, download
from items.sources.host_delays import Pacer
from items.sources.models import Article, Outlet
from items.sources.outlets import matches
from items.sources.outlets.doubles import Holdings
from items.sources.outlets.entries import Entry, Listing
from items.sources.robots import Closed, Robots
from items.topics.matching import Matcher
from studies import audit, jobs
from studies.errors import Refused
from studies.models import Job, Study
from tabular.errors import InputError
from tabular.plurals import counted

_ACCEPT = "application/rss+xml, application/atom+xml, application/xml, text/html;q=0.5, */*;q=0.1"
_PARSER = "items.sources.formats.listings:parse"
_MOST_NOTES = 10
_FACTS = ["url", "title", "summary", "categories", "dated_on", "is_date_firm", "is_in_feed"]


@dataclass
class Trail:
    """Record how far one check has come."""

    job: int
    began_on: str
    # Each is a URL, and whether it is only a guess, which need not exist.
    waiting: list[tuple[str, bool]]
    seen: list[str] = field(default_factory=list)  # hashes of URLs, and of feeds' contents
    read: int = 0
    listings: int = 0
    new: int = 0
    unusable: int = 0
    notes: list[str] = field(default_factory=list)
    is_whole: bool = True

    def is_first_sight(self, text: str) -> bool:
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        if digest in self.seen:
            return False
        self.seen.append(digest)
        return True

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes.append(text)


class Check:
    """Run one check of an outlet, as a job."""

    def __init__(self, outlet: Outlet, job: Job) -> None:
        self.outlet, self.job, self.study = outlet, job, job.study
        self.robots, self.holdings = Robots(), Holdings(self.study)
        self.matcher = Matcher(matches.topic_names(self.study))
        if outlet.trail.get("job") == job.pk and outlet.trail["waiting"]:
            self.trail = Trail(**outlet.trail)
        else:
            self.trail = Trail(job.pk, timezone.localdate().isoformat(), [])
            self._follow([outlet.address])
            # A check that stopped halfway leaves a gap behind the articles that it listed.
            if outlet.trail.get("waiting"):
                outlet.whole_on = None

    def run(self) -> Iterator[None]:
        """Do the work, and yield whenever it is safe to stop."""
        addresses.networks_in(settings.CIVIQ_FETCH_NETWORKS)
        trail = self.trail
        pacer = Pacer(_host, self._read, self.robots.pause_asked)
        try:
            while trail.waiting:
                url, is_guess = trail.waiting[0]
                pacer.add([url])
                for ended in pacer.run():
                    self._report()
                    for _, outcome in ended:
                        try:
                            self._take(*outcome.result(), is_guess=is_guess)
                        except InputError as error:
                            self._fail(error, is_guess=is_guess)
                del trail.waiting[0]
                trail.read += 1
                if trail.waiting:
                    self._save()
                    yield
        finally:
            parser_subprocess.dismiss_readers()
        for done, total in matches.match_again(self.study):
            jobs.report(self.job, "Matching articles to topics", done=done, total=total)
        self._finish()

    def _report(self) -> None:
        trail = self.trail
        message = (
            f"Checking {self.outlet}: {counted(trail.new, 'new article')} so far, in "
            f"{counted(trail.listings, 'feed page or sitemap', 'feed pages and sitemaps')}"
        )
        jobs.report(self.job, message, done=trail.read, total=trail.read + len(trail.waiting))

    def _read(self, url: str) -> tuple[Url, Listing]:
        got = download(url, self.robots.require, _ACCEPT)
        document = {"data": got.data, "url": got.url.url, "charset": got.charset}
        return got.url, parser_subprocess.call(_PARSER, document, url, "a feed or sitemap")

    def _fail(self, error: InputError, *, is_guess: bool) -> None:
        if not (is_guess and isinstance(error, Missing)):
            self.trail.note(str(error).replace(f"; {SAVE_IT}", ""))
        self.trail.is_whole &= isinstance(error, Missing | Closed)

    def _take(self, url: Url, listing: Listing, *, is_guess: bool) -> None:
        trail, outlet = self.trail, self.outlet
        outlet.pause = self.robots.pause_asked(str(url.host))
        if not trail.read and listing.name:
            outlet.name = listing.name
        if listing.kind == "page":
            if not trail.read:
                self._discover(url, listing)
            elif not is_guess or "paged=" in url.request_uri:
                trail.note(f"{url} is a web page, and not a feed or sitemap.")
                trail.is_whole = False
            return
        trail.listings += 1
        trail.unusable += listing.unusable
        # A day's grace allows for time zones.
        floor = max(filter(None, [outlet.since, outlet.whole_on]), default=None)
        floor = floor and floor - timedelta(days=1)
        self._follow(link.url for link in listing.links if not _is_before(link.changed_on, floor))
        entries = [each for each in listing.entries if not _is_before(each.dated_on, outlet.since)]
        has_news = False
        for start in range(0, len(entries), matches.BATCH):
            has_news |= self._store(entries[start : start + matches.BATCH], listing.kind == "feed")
            self._report()
        # A site that ignores the page's number gives the same articles for ever.
        if (
            listing.next_page
            and entries
            and trail.is_first_sight(" ".join(sorted(each.url for each in entries)))
            and (has_news or not outlet.whole_on)
        ):
            self._follow([listing.next_page], is_guess=True)

    def _discover(self, url: Url, page: Listing) -> None:
        """Follow a page's feeds and its site's sitemaps, or only a section's own feed."""
        linked = [link.url for link in page.links]
        section = (url.path or "").rstrip("/")
        own = [each for each in linked if _path(each).startswith(f"{section}/")]
        if section and own:
            self._follow(own)
            return
        sitemaps = self.robots.rules_for(url).sitemaps
        self._follow(linked or [urljoin(url.url, "/feed/")], is_guess=not linked)
        self._follow(sitemaps or ["/sitemap.xml"], is_guess=not sitemaps, base=url.url)

    def _follow(self, urls: Iterable[str], *, is_guess: bool = False, base: str = "") -> None:
        trail = self.trail
        for url in urls:
            if trail.read + len(trail.waiting) >= limits.LISTINGS:
                trail.note(
                    f"The check stopped at the limit of {limits.LISTINGS:,} feed pages and "
                    "sitemaps. To reach the rest, add one sitemap’s or one section’s address."
                )
                return
            with suppress(InputError, ValueError):
                whole = addresses.without_tracking(urljoin(base, url))
                if trail.is_first_sight(whole):
                    trail.waiting.append((whole, is_guess))

    @transaction.atomic
    def _store(self, entries: list[Entry], is_feed: bool) -> bool:
        """List the entries, and tell whether a feed had not shown one of them before."""
        self._lock()
        keyed = [(addresses.page_key(entry.url), entry) for entry in entries]
        listed = self.study.articles.filter(key__in=[key for key, _ in keyed])
        articles = {article.key: article for article in listed}
        room = limits.OUTLET_ARTICLES - self.outlet.articles.count()
        new: list[Article] = []
        changed, has_news = set(), False
        for key, entry in keyed:
            if key not in articles:
                if len(new) >= room:
                    self.trail.note(
                        f"An outlet lists at most {limits.OUTLET_ARTICLES:,} articles, and this "
                        "one has more. Remove it, and add it again with a later date."
                    )
                    del self.trail.waiting[1:]
                    self.trail.is_whole = False
                    continue
                articles[key] = Article(study=self.study, outlet=self.outlet, key=key)
                new.append(articles[key])
            article = articles[key]
            has_news |= not article.is_in_feed
            if _complete(article, entry, is_feed) and article.pk:
                changed.add(article)
        for article in (*new, *changed):
            if article.status == Article.Status.OPEN and article in self.holdings:
                article.status = Article.Status.KNOWN
        Article.objects.bulk_create(new)
        for article in changed:
            article.save(update_fields=[*_FACTS, "status"])
        matches.match(self.study, [article.pk for article in (*new, *changed)], self.matcher)
        self.trail.new += sum(article.status == Article.Status.OPEN for article in new)
        self._save()
        return has_news

    def _lock(self) -> None:
        Study.lock(self.study.pk)
        if not Outlet.objects.filter(pk=self.outlet.pk).exists():
            raise Refused("The outlet has been removed.")

    def _save(self, **more: object) -> None:
        outlet = self.outlet
        facts = {"name": outlet.name, "pause": outlet.pause, "whole_on": outlet.whole_on}
        Outlet.objects.filter(pk=outlet.pk).update(trail=asdict(self.trail), **facts | more)

    @transaction.atomic
    def _finish(self) -> None:
        self._lock()
        trail = self.trail
        if trail.unusable:
            entries = counted(trail.unusable, "entry was", "entries were")
            trail.note(f"{entries} left out for lack of a web address.")
        if not trail.listings and not trail.notes:
            trail.note(
                f"No feed or sitemap was found at {self.outlet.address}. Look on the site for a "
                "link called RSS, and give that address instead."
            )
        is_whole = trail.is_whole and trail.listings
        whole_on = date.fromisoformat(trail.began_on) if is_whole else None
        self._save(checked_at=timezone.now(), whole_on=whole_on)
        by = self.job.started_by
        audit.record("outlet.checked", self.outlet, study=self.study, by=by, new=trail.new)


def _complete(article: Article, entry: Entry, is_feed: bool) -> bool:
    """Give an article what it lacks from an entry, and tell whether that changed it."""
    before = [getattr(article, name) for name in _FACTS]
    if not article.url or (article.url.startswith("http:") and entry.url.startswith("https:")):
        article.url = entry.url
    article.title = article.title or entry.title
    article.summary = article.summary or entry.summary
    article.categories = article.categories or entry.categories
    article.is_in_feed |= is_feed
    is_better = not article.dated_on or (entry.is_date_firm and not article.is_date_firm)
    if is_better and entry.dated_on and not is_ahead(entry.dated_on, timezone.localdate()):
        article.dated_on, article.is_date_firm = entry.dated_on, entry.is_date_firm
    return before != [getattr(article, name) for name in _FACTS]


def _is_before(day: date | None, floor: date | None) -> bool:
    return bool(day and floor and day < floor)


def _host(url: str) -> str:
    return str(addresses.web_address(url).host)


def _path(url: str) -> str:
    return addresses.web_address(url).path or ""
