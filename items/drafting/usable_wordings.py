"""Take the usable wordings from a reply, and count the rest."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from items.drafting.drafts import Unusable
from items.drafting.models import Fault
from items.models import Revision
from items.wording import Wording
from llms.client import Reply
from studies.models import Study
from tabular.label_match import fold

_WORD = re.compile(r"\w+")


class KnownTexts:
    """Knows every wording that the study has had, whatever its case or punctuation."""

    def __init__(self, study: Study) -> None:
        self._revisions = Revision.objects.filter(item__study=study).order_by("pk")
        self._keys: set[int] = set()
        self._latest = 0

    def catch_up(self) -> None:
        for pk, text in self._revisions.filter(pk__gt=self._latest).values_list("pk", "text"):
            self.add(text)
            self._latest = pk

    def add(self, text: str) -> bool:
        """Note a text, and return whether it was new."""
        key = hash(_words(text))
        is_new = key not in self._keys
        self._keys.add(key)
        return is_new


@dataclass
class Sifted:
    wordings: list[Wording] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)


def sift(reply: Reply, *, wanted: int, known: KnownTexts, word: Callable[[Any], Wording]) -> Sifted:
    sifted = Sifted()
    if reply.parsed is None:
        sifted.faults[fault_of(reply)] += 1
        return sifted
    drafts = dict(reply.parsed)["items"]
    if len(drafts) < wanted:
        sifted.faults[Fault.MISSING] += wanted - len(drafts)
    for draft in drafts:
        if len(sifted.wordings) == wanted:
            break
        try:
            wording = word(draft)
        except Unusable as unusable:
            sifted.faults[unusable.fault] += 1
            continue
        if _words(wording.text) in _words(reply.request.system):  # It copied its instructions.
            sifted.faults[Fault.MALFORMED] += 1
        elif known.add(wording.text):
            sifted.wordings.append(wording)
        else:
            sifted.faults[Fault.REPEAT] += 1
            sifted.repeats.append(wording.text)
    return sifted


def fault_of(unusable: Reply) -> Fault:
    return Fault.CUT_SHORT if unusable.cut_short else Fault.INVALID


def _words(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))
