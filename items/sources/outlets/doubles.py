"""Recognise the listed articles that a study has already, whichever way they came in."""

from contextlib import suppress

from items.sources.addresses import page_key
from items.sources.models import Arrival, Article
from studies.models import Study
from tabular.errors import InputError
from tabular.label_match import fold

_TELLING_WORDS = 5  # A shorter title, such as "Letters to the editor", heads many articles.


class Holdings:
    """Hold the URLs of a study's sources and of those on their way, and the titles of the rest."""

    def __init__(self, study: Study) -> None:
        arrivals = study.arrivals.filter(kind=Arrival.Kind.URL)
        urls = {
            *study.sources.exclude(url="").values_list("url", flat=True),
            *arrivals.exclude(status=Arrival.Status.FAILED).values_list("name", flat=True),
        }
        self._keys = set()
        for url in urls:
            with suppress(InputError):
                self._keys.add(page_key(url))
        self._titles = {
            (fold(title), day)
            for title, day in study.sources.filter(url="").values_list("title", "published_on")
            if len(title.split()) >= _TELLING_WORDS
        }

    def __contains__(self, article: Article) -> bool:
        title = fold(article.title)
        by_title = {(title, None), (title, article.dated_on)}
        return article.key in self._keys or not by_title.isdisjoint(self._titles)
