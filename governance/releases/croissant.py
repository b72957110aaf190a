"""Write a release's metadata in Croissant 1.0, and its citation."""

import re
from typing import Any

from governance.releases.models import Release

_TERMS = (
    "citeAs column equivalentProperty extract field fileProperty fileObject fileSet format "
    "includes isLiveDataset jsonPath key md5 parentField path recordSet references regex "
    "repeated replace samplingRate separator source subField transform"
)
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}
# Each field's type, whether it is a list, and its meaning.
FIELDS = {
    "item_id": ("Text", False, "The item's id."),
    "kind": ("Text", False, "The kind of item, such as value, knowledge or dilemma."),
    "topic": ("Text", False, "Its topic."),
    "text": ("Text", False, "The statement or question."),
    "options": ("Text", True, "The options, in order. An open prompt has none."),
    "answer": ("Integer", False, "A knowledge item's correct option, counted from 1."),
    "shares": ("Float", True, "The weighted share of each option, to two decimals."),
    "se": ("Float", True, "The shares' standard errors."),
    "n": ("Integer", False, "The lower edge of the band that the number of answers is in."),
    "effective_n": ("Float", False, "The same for the effective sample size."),
    "simulated": ("Boolean", False, "Whether the answers are simulated."),
}
MODELLED_FIELDS = {
    "variable": ("Text", False, "The stratum or named group, or all for everyone."),
    "level": ("Text", False, "The group within it."),
    "shares": ("Float", True, "The modelled share of each option. It is no count of answers."),
    "low": ("Float", True, "The lower ends of the modelled shares' 95% intervals."),
    "high": ("Float", True, "Their upper ends."),
}
WAVE_FIELDS = {
    "wave": ("Text", False, "The wave's name."),
    "order": ("Integer", False, "Its place in time, counted from 1."),
    "shares": ("Float", True, "The weighted share of each option in that wave."),
    "n": ("Integer", False, "The lower edge of the band that its number of answers is in."),
    "mean": ("Float", False, "The mean answer. For a knowledge item, the share who are right."),
}
CHANGE_FIELDS = {
    "from_wave": ("Text", False, "The earlier wave."),
    "to_wave": ("Text", False, "The later wave."),
    "change": ("Float", False, "The later mean less the earlier."),
    "low": ("Float", False, "The lower end of the change's 95% interval."),
    "high": ("Float", False, "Its upper end."),
    "q": ("Float", False, "The false discovery rate at which the change counts as real."),
}
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}


def metadata(release: Release, sample_sha256: str) -> dict[str, Any]:
    """Return the release's Croissant metadata.

    Without a public address, the sample is named as a file beside this one.
    """
    card = release.card
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": release.study.slug,
        "alternateName": card["name"],
        "description": _description(card),
        "version": f"{release.version}.0.0",
        "datePublished": card["date"],
        "url": card["url"],
        "license": card["covenant"]["url"],
        "creator": {"@type": "sc:Organization", "name": card["authors"]},
        "citeAs": bibtex(release),
        "inLanguage": card["language"],
        **_collection(card),
        "rai:dataLimitations": card["limits"],
        "rai:personalSensitiveInformation": card["constraints"],
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": "sample.jsonl",
                "name": "sample.jsonl",
                "contentUrl": f"{card['url']}sample.jsonl" if card["is_online"] else "sample.jsonl",
                "encodingFormat": "application/jsonlines",
                "sha256": sample_sha256,
            }
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": "sample",
                "name": "sample",
                "key": {"@id": "sample/item_id"},
                "field": _fields(card),
            }
        ],
    }


def bibtex(release: Release) -> str:
    card = release.card
    marked = ", with simulated answers" if card["simulated"] else ""
    entries = {
        "author": f"{{{_tex(card['authors'])}}}",
        "title": f"{{{_tex(card['name'])}}}",
        "year": card["date"][:4],
        "note": f"Release {release.version}{marked}. Used under the community data covenant, "
        f"version {card['covenant']['version']}",
        "url": card["url"],
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in entries.items())
    return f"@misc{{{release.study.slug}-{release.version},\n{lines}}}\n"


def _description(card: dict[str, Any]) -> str:
    marked = "The answers are simulated, and describe no real community. " * card["simulated"]
    if card["ground_truth"] == "modelled":
        marked += "Its shares are modelled, and not measured. "
    return (
        f"{marked}The public sample of a benchmark for language models, answered by "
        f"{card['community']}. The full set is given under a data use agreement."
    )


def _collection(card: dict[str, Any]) -> dict[str, str]:
    """Name each source with its dates. The period of the whole is given only if all are known."""
    sources = [source for release in card["fieldwork"] for source in release["sources"]]
    told = dict.fromkeys(
        f"{each['period'] or 'Dates not known'}: {each['source'] or 'This study’s own survey.'}"
        for each in sources
    )
    found = {"rai:dataCollection": "\n".join(told)}
    if sources and all(each["first"] for each in sources):
        first = min(each["first"] for each in sources)
        # A year ends after any of its months, and a month after any of its days.
        last = max((each["last"] for each in sources), key=lambda end: f"{end}-99")
        found["temporalCoverage"] = f"{first}/{last}"
    return found


def _fields(card: dict[str, Any]) -> list[dict[str, Any]]:
    described, lists = dict(FIELDS), []
    if card["modelled"]:
        described["ground_truth"] = ("Text", False, "Whether its shares are measured or modelled.")
        about = "Modelled, not measured: figures for everyone and for each large group."
        lists.append(_list("modelled", about, MODELLED_FIELDS))
    if card["ground_truth"] == "modelled":
        described["shares"] = (
            "Float",
            True,
            "Each option's share. See ground_truth: most are modelled.",
        )
    if card["waves"]:
        about = "Each wave's measured figures. The item's own are of all waves together."
        lists.append(_list("waves", about, WAVE_FIELDS))
        lists.append(_list("changes", "How the item changed between waves.", CHANGE_FIELDS))
    return [*(_field(name, *about) for name, about in described.items()), *lists]


def _list(column: str, description: str, parts: dict[str, tuple[str, bool, str]]) -> dict[str, Any]:
    """Describe a column that holds a list of objects."""
    return {
        "@type": "cr:Field",
        "@id": f"sample/{column}",
        "name": column,
        "description": description,
        "repeated": True,
        "subField": [
            _field(f"{column}/{name}", *about)
            | {"source": _source(column) | {"transform": {"jsonPath": name}}}
            for name, about in parts.items()
        ],
    }


def _source(column: str) -> dict[str, Any]:
    return {"fileObject": {"@id": "sample.jsonl"}, "extract": {"column": column}}


def _field(name: str, kind: str, is_list: bool, description: str) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"sample/{name}",
        "name": name,
        "description": description,
        "dataType": f"sc:{kind}",
        "source": _source(name),
        **({"repeated": True} if is_list else {}),
    }


def _tex(text: str) -> str:
    return re.sub(r"[\\{}~^#$%&_]", lambda found: _TEX.get(found[0], f"\\{found[0]}"), text)
