"""Load the built-in phrases of the public pages.

Each area of the site has one file for each language, such as `public/site.es.toml`. A phrase's key
starts with its area, as in `site.findings`, so it never collides with a key of the survey's.
"""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("public")
# What translators call each area, with the most read first. Any other area comes after these.
HEADINGS = {
    "site": "Navigation and common words",
    "front": "Front page and community report",
    "findings": "Findings",
    "chart": "Charts",
    "sample": "What people said",
    "answers": "What the models answered",
    "board": "Models",
    "card": "About the data",
    "covenant": "Covenant",
    "access": "Approved uses, requests and misuse",
}
# The site's own front page belongs to no study, so no study translates it.
SITE_WIDE = "home"


@cache
def built_in(language: str) -> dict[str, str]:
    """Return the phrases that ship for a language, by key, or none if it has no files."""
    phrases: dict[str, str] = {}
    for path in sorted(FOLDER.glob(f"*.{language.partition('-')[0]}.toml")):
        phrases.update(_flattened(area_of(path.name), tomllib.loads(path.read_text("utf-8"))))
    return phrases


def of_a_study(language: str) -> dict[str, str]:
    """Return those of the built-in phrases that a study can translate."""
    return {key: text for key, text in built_in(language).items() if area_of(key) != SITE_WIDE}


def areas() -> dict[str, str]:
    """Return each area's heading by its name, in the order in which to translate them."""
    found = dict.fromkeys(map(area_of, of_a_study("en")))
    known = {area: heading for area, heading in HEADINGS.items() if area in found}
    return known | {area: area.capitalize() for area in found if area not in known}


def area_of(key: str) -> str:
    """Return the area of the site to which a phrase belongs."""
    return key.partition(".")[0]


def _flattened(prefix: str, table: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(f"{prefix}.{name}", value)
        else:
            yield f"{prefix}.{name}", value
