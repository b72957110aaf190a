"""Hold what a version of the covenant says, tidied and within limits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from django.template.loader import render_to_string

from governance.covenant.models import Covenant
from studies.errors import Refused
from studies.models import Study

LONGEST_TEXT = 30_000
LONGEST_CHANGES = 2_000
LONGEST_USE = 300
MOST_USES = 30

# Lists are pasted with their bullets or numbers, and pages number the uses themselves.
_MARKER = re.compile(r"^(?:[-*•–·]|\(?\d{1,2}[.)])(?:\s+|$)")


@dataclass(frozen=True)
class Terms:
    text: str
    forbidden_uses: tuple[str, ...]
    agreement: str

    @classmethod
    def of(cls, covenant: Covenant) -> Self:
        return cls(covenant.text, tuple(covenant.forbidden_uses), covenant.agreement)

    @classmethod
    def typed(cls, *, text: str, forbidden_uses: Iterable[str], agreement: str) -> Self:
        """Return typed terms without stray spaces, list markers or repeated uses.

        Otherwise a stray space would make a new version, and cost everyone their signature.
        """
        uses: dict[str, str] = {}
        for line in forbidden_uses:
            if use := _MARKER.sub("", " ".join(line.split())):
                uses.setdefault(use.casefold(), use)
        return cls(_tidy(text), tuple(uses.values()), _tidy(agreement))

    @classmethod
    def draft(cls, study: Study) -> Self:
        """Return starting terms for any community, which its governance staff make their own."""
        text, uses, agreement = (
            render_to_string(f"governance/covenant/draft_{part}.txt", {"study": study})
            for part in ("text", "uses", "agreement")
        )
        return cls.typed(text=text, forbidden_uses=uses.splitlines(), agreement=agreement)

    def check(self) -> None:
        """Refuse terms that are empty or too long."""
        for name, words in (("covenant", self.text), ("data use agreement", self.agreement)):
            if not words:
                raise Refused(f"The {name} has no text; write what people are agreeing to.")
            if len(words) > LONGEST_TEXT:
                raise Refused(f"The {name} is over {LONGEST_TEXT:,} characters; shorten it.")
        if not 1 <= len(self.forbidden_uses) <= MOST_USES:
            raise Refused(f"List from 1 to {MOST_USES} forbidden uses, one on each line.")
        for number, use in enumerate(self.forbidden_uses, 1):
            if len(use) > LONGEST_USE:
                raise Refused(
                    f"Forbidden use {number} is over {LONGEST_USE} characters; "
                    "shorten it, and explain it in the covenant’s text."
                )


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
