"""Put into the reader's words the parts of "About the data" that a template cannot say alone."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.utils import formats, translation
from django.utils.text import capfirst, slugify

from governance.releases import gaps
from items.kinds import KINDS
from surveys.language.reader import Reader
from surveys.sampling.population import OTHERS

Card = Mapping[str, Any]


def about(card: Card, reader: Reader) -> dict[str, Any]:
    """Return what `card.html` needs beside the card, for a card of any age."""
    tables, modelled = gaps.tables(card), card.get("modelled") or {}
    is_modelled = card.get("ground_truth") == "modelled"
    return {
        "bound": modelled["groups"][0]["bound"]
        if is_modelled
        else card["contents"]["median_bound"],
        "gap": _gap(tables, reader),
        "is_complete": all(table.is_complete for table in tables),
        "is_restated": any(table.is_restated for table in tables),
        "tables": [
            {
                "table": table,
                "name": _variable(table.variable, reader),
                "rows": [(_levels(row, reader), row) for row in table.rows],
            }
            for table in tables
        ],
        "fieldwork": [
            part | {"sources": [_source(each, reader) for each in part["sources"]]}
            for part in card.get("fieldwork", ())
        ],
        "kinds": reader.listed(_kind(kind, n, reader) for kind, n in card["contents"]["kinds"]),
        "exclusions": [
            _exclusion(why, n, reader) for why, n in card["people"].get("exclusions", ())
        ],
        "weighting": [_choice(name, said, reader) for name, said in card["people"]["weighting"]],
        "subgroups": reader.listed(_variable(n, reader) for n in card["contents"]["subgroups"]),
        "groups": [(_group(each["name"], reader), each) for each in modelled.get("groups", ())],
        "without": {
            why: "; ".join(_group(name, reader) for name in modelled.get(why, ()))
            for why in ("too_small", "inseparable", "waiting")
        },
    }


def _gap(tables: list[gaps.Table], reader: Reader) -> dict[str, str] | None:
    """Say the widest gap, and what the weights made of it."""
    if not (found := gaps.worst(tables)):
        return None
    table, row = found
    key = "card.gap." + ("few" if row.gap < 0 else "many") + ("_about" if table.is_restated else "")
    sentence = reader.say(
        key,
        group=_levels(row, reader),
        variable=_variable(table.variable, reader),
        sample=row.sample,
        population=row.population,
    )
    if row.weighted is None:
        return {"sentence": sentence}
    is_closed = abs(row.weighted - row.population) < gaps.LEAST_GAP
    key = "card.gap.closed" if is_closed else "card.gap.left"
    return {"sentence": sentence, "weighted": reader.say(key, weighted=row.weighted)}


def _variable(name: str, reader: Reader) -> str:
    return " × ".join(reader.of(part).replace("_", " ") for part in name.split(":"))


def _levels(row: gaps.Row, reader: Reader) -> str:
    names = [reader.say("card.others") if n == OTHERS else reader.of(n) for n in row.levels]
    return reader.say("card.together", groups=reader.listed(names)) if names[1:] else names[0]


def _group(name: str, reader: Reader) -> str:
    """Word a modelled group's stored name, which is a named group's or "variable: level"."""
    variable, _, level = name.partition(": ")
    if not level or name in reader.translations:
        return reader.of(name)
    return f"{capfirst(_variable(variable, reader))}: {reader.of(level)}"


def _source(source: Mapping[str, str], reader: Reader) -> dict[str, str]:
    first, last = (date_in_words(source[end], reader) for end in ("first", "last"))
    period = first if first == last else reader.say("card.period", first=first, last=last)
    return {"source": source["source"], "period": period or reader.say("card.undated")}


def date_in_words(iso: str, reader: Reader) -> str:
    """Word a year, a month or a day."""
    if iso.count("-") != 1:
        return reader.date(iso) if "-" in iso else iso
    with translation.override(reader.page_language):
        return formats.date_format(date.fromisoformat(f"{iso}-01"), "YEAR_MONTH_FORMAT")


def _kind(kind: str, count: int, reader: Reader) -> str:
    if reader.has(key := f"card.kind.{kind}"):
        return reader.say(key, count=count)
    name = KINDS[kind].label if kind in KINDS else kind
    return reader.say("card.other_kind", count=count, kind=name)


def _exclusion(reason: str, band: str, reader: Reader) -> tuple[str, str]:
    least, _, most = band.partition(" to ")
    if most:
        count = reader.say("card.band", least=least, most=most)
    else:
        count = reader.say("card.band_under", most=band.removeprefix("under "))
    return _stored("reason", reason, reader), count


def _choice(name: str, chosen: str, reader: Reader) -> tuple[str, str]:
    if name == "Margins":
        chosen = ", ".join(_variable(each, reader) for each in chosen.split(", "))
    return _stored("choice", name, reader), _stored("chosen", chosen, reader)


def _stored(area: str, words: str, reader: Reader) -> str:
    """Return the phrase for words that a card holds in English, or else those words."""
    key = f"card.{area}.{slugify(words).replace('-', '_')}"
    return reader.say(key) if reader.has(key) else words
