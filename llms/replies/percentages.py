"""Read a reply that states a percentage for each option. Never guess."""

import json
import re
from collections.abc import Sequence

from llms.replies.choice import read_reply
from llms.replies.reasoning import without_reasoning

_PERCENT = re.compile(r"(?<![\d.,–-])(\d{1,3}(?:[.,]\d+)?) ?(?:%|percent\b)")
_BARE = re.compile(r"(?<=[:=)] )(\d{1,3}(?:\.\d+)?)\W*$")
_JSON = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]")
_ENTRIES = re.compile(r"\n|(?<=%)[,;]? (?=\(\d+\))|(?<=%)[,;] ")
_TOTAL = re.compile(r"\b(?:total|sum)\b", re.I)
LONGEST = 10_000


def read_percentages(
    reply: str, options: Sequence[str], *, cut_short: bool = False
) -> list[float] | None:
    """Return the stated shares, scaled to sum to 1.

    It is None unless each option has one number and they make about 100. A reply that was cut
    short may hold only a draft, or half of its last number.
    """
    if cut_short:
        return None
    said = without_reasoning(reply)[-LONGEST:]
    pairs = _from_json(said) or _from_lines(said)
    stated = {read_reply(name, options).option: number for name, number in pairs}
    if len(pairs) != len(options) or stated.keys() != set(range(1, len(options) + 1)):
        return None
    total = sum(stated.values())
    if min(stated.values()) < 0 or not (90 <= total <= 110 or 0.9 <= total <= 1.1):
        return None
    return [stated[option] / total for option in range(1, len(options) + 1)]


def _from_json(reply: str) -> list[tuple[str, float]]:
    try:
        found = json.loads(_JSON.findall(reply)[-1])
        if isinstance(found, list):
            found = {f"({place})": number for place, number in enumerate(found, 1)}
        return [(name, float(str(number).rstrip("% "))) for name, number in found.items()]
    except (ValueError, IndexError):
        return []


def _from_lines(reply: str) -> list[tuple[str, float]]:
    pairs = []
    for line in _ENTRIES.split(re.sub(r"[*|]", "", reply)):
        found = list(_PERCENT.finditer(line)) or list(_BARE.finditer(line))
        if len(found) == 1 and not _TOTAL.search(line):
            name = line[: found[0].start()].rstrip(" -–:=(") or line[found[0].end() :]
            pairs.append((name.strip(" -–:="), float(found[0][1].replace(",", "."))))
    return pairs
