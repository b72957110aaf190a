"""Find English on public pages that were asked for in Spanish, and links that lose the language.

A word counts as Spanish only if a built-in phrase or one of the study's translations has it.
"""

import re
from urllib.parse import parse_qs, urljoin, urlsplit

from django.utils import translation
from django.utils.dates import MONTHS
from lxml import html

from governance import public_names
from items.translations.models import Translation
from scoring.kinds.registry import METRICS
from surveys.language import public_phrases, voice
from surveys.models import Level
from tests.governance.fixtures import lines
from tests.surveys.language.test_no_english import words_in

SAID_IN_SPANISH = "[ancestor-or-self::*[@lang][1][@lang='es']]"
# Code is in no language, and `dir="auto"` holds what an outsider typed.
NOT_OURS = "[not(ancestor::code | ancestor::pre | ancestor::style | ancestor::*[@dir='auto'])]"
# An address, a file's name, an abbreviation, or a word that was cut short.
CODE = re.compile(r"\S*\w[./]\w\S*|\b[A-Z0-9]{2,}\b|\w+…")
WORDS = " | ".join(
    f"{nodes}{SAID_IN_SPANISH}{NOT_OURS}"
    for nodes in ("//text()", "//@aria-label", "//@alt", "//@title", "//@placeholder")
)


def faults(release, visits):
    """Return the faults of a crawl's Spanish pages. A model's report is in English."""
    spanish, names = spanish_words(release.study), names_in(release)
    pages = [
        visit
        for visit in visits
        if "lang=es" in visit.address and visit.is_page and "/runs/" not in visit.address
    ]
    assert len({visit.route for visit in pages}) > 10
    return [each for v in pages for each in faults_in_spanish(v.address, v.text, spanish, names)]


def names_in(release):
    """Return what the study wrote, and the names of its models and of the scores in files."""
    study, card = release.study, release.card
    names = [study.name, card["authors"], *card["ethics"]]
    names += [name for texts in public_names.names(study).values() for name in texts]
    names += Level.objects.values_list("label", flat=True)
    names += release.scoring_runs.values_list("model", flat=True)
    names += [metric.title for metric in METRICS.values()]
    for record in lines(release, "sample.jsonl"):
        names += [record["text"], *record["options"]]
    names += [name for record in lines(release) for name in (record["details"] or {}).values()]
    return {
        form for name in names if name for form in (name, name.replace("_", " "), name.rstrip("."))
    }


def spanish_words(study):
    """Return the words that a Spanish page may hold."""
    phrases = [voice.PLACEHOLDER.sub(" ", text) for text in public_phrases.built_in("es").values()]
    items = [word for each in Translation.objects.all() for word in (each.text, *each.options)]
    with translation.override("es"):
        months = [str(month) for month in MONTHS.values()]
    own = study.phrases.values_list("text", flat=True)
    return words_in(*phrases, *items, *months, *own, "bytes")


def english_in(text, spanish, names):
    """Return the words that are neither Spanish, nor in one of the names, nor a code."""
    if not words_in(text) - spanish:
        return []
    held = [name for name in names if name.lower() in text.lower()]
    for name in sorted(held, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", text, flags=re.IGNORECASE)
    return sorted(words_in(CODE.sub(" ", text)) - spanish)


def faults_in_spanish(address, text, spanish, names):
    """Name each English text on a page, and each of its links that would open in English.

    `names` are the study's own untranslated texts, which a sentence or a title may hold.
    """
    page = html.fromstring(text.encode(), parser=html.HTMLParser(encoding="utf-8"))
    if page.xpath("string(//*[@lang][1]/@lang)") != "es":
        return [f"{address} is not in Spanish"]
    english = [
        f"{address}: {strange} in {' '.join(each.split())[:80]!r}"
        for each in page.xpath(WORDS)
        if (strange := english_in(each, spanish, names))
    ]
    links = [urlsplit(urljoin(address, link)) for link in page.xpath("//a[not(@hreflang)]/@href")]
    lost = [
        f"{address} links to {link.path} without its language"
        for link in links
        if link.path.startswith("/benchmarks/")
        and link.path.endswith(("/", ".svg"))
        and parse_qs(link.query).get("lang") != ["es"]
    ]
    forms = page.xpath("//form[not(@method='post')][not(.//input[@name='lang'][@value='es'])]")
    return [*english, *lost, *(f"{address} has a form without its language" for _ in forms)]
