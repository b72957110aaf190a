"""Show why an article has a topic, by marking the topic's words where they were found."""

import re
from dataclasses import dataclass

from items.sources.models import Article, TopicMatch
from items.sources.outlets.matches import path_parts
from items.topics.matching import telling_words, words_of

Place = TopicMatch.Place
Marked = list[tuple[str, bool]]  # each piece of a text, and whether it is a topic's word

_PIECE = re.compile(r"\w+(?:['’]s\b)?|\W+")
_AROUND = 4  # pieces, which is two words


@dataclass(frozen=True)
class Row:
    article: Article
    heading: Marked
    reasons: list[tuple[TopicMatch, Marked]]


def row_for(article: Article) -> Row:
    """Return an article as the list shows it. With no title, its address's words head it."""
    matches = list(article.matches.all())
    heading = article.title or next(iter(path_parts(article.url)), "") or article.url
    words = {word for match in matches for word in telling_words(match.topic.name)}
    reasons = [(match, _evidence(article, match, heading)) for match in matches]
    return Row(article, _marked(heading, words), reasons)


def _evidence(article: Article, match: TopicMatch, heading: str) -> Marked:
    """Return the words around a match, unless the heading shows them."""
    places: dict[str, list[str]] = {
        Place.CATEGORY: article.categories,
        Place.ADDRESS: path_parts(article.url),
        Place.SUMMARY: [article.summary],
    }
    words = set(telling_words(match.topic.name))
    texts = (text for text in places.get(match.place, ()) if words <= set(words_of(text)))
    if (text := next(texts, heading)) == heading:
        return []
    pieces = _marked(text, words)
    marks = [place for place, (_, is_marked) in enumerate(pieces) if is_marked] or [0]
    start, end = max(marks[0] - _AROUND, 0), marks[: len(words)][-1] + _AROUND + 1
    before, after = [("… ", False)] * (start > 0), [(" …", False)] * (end < len(pieces))
    return before + pieces[start:end] + after


def _marked(text: str, words: set[str]) -> Marked:
    return [(piece, not words.isdisjoint(words_of(piece))) for piece in _PIECE.findall(text)]
