"""List the findings that a release supports, and pick a few varied ones for its front page."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from governance.findings import sentences
from governance.findings.claims import Claims, Comparison, Family, claims_of
from governance.findings.totals import Form, Record, Share, Totals

if TYPE_CHECKING:
    from governance.releases.models import Release
    from surveys.language.reader import Reader

FEWEST_PICKED, MOST_PICKED = 3, 4
# People are divided where each side surely holds this share, and the two were found this close.
LEAST_SIDE, WIDEST_DIVIDE = 0.25, 0.15


class Kind(StrEnum):
    """Say what a finding claims."""

    MAJORITY = "majority"  # Over half take one side, choose one option or know the answer.
    MINORITY = "minority"  # Under half know the answer.
    LEAN = "lean"  # One side is larger than the other.
    DIVIDED = "divided"
    GROUP = "group"
    CHANGE = "change"
    FIGURE = "figure"  # It gives a share, and claims nothing more.


@dataclass(frozen=True, eq=False)
class Finding:
    """Hold one thing that may be said of an item.

    `shares` are those that its sentence quotes, and `totals` are everyone's. `comparison` is there
    for a group or a change. `interest` orders findings of one sort, and means nothing more.
    """

    kind: Kind
    record: Record
    totals: Totals
    shares: tuple[Share, ...]
    interest: float
    comparison: Comparison | None = None

    @cached_property
    def key(self) -> str:
        """Return a name that stays the same in later releases for as long as the claim does."""
        direction = self.comparison and self.comparison.verdict
        about = [self.record[name] for name in ("item_id", "text", "options")]
        claim = [about, self.shares[0].places, direction, self.groups, self.waves]
        return f"{self.kind}-{hashlib.sha256(json.dumps(claim).encode()).hexdigest()[:16]}"

    @property
    def item_id(self) -> str:
        return str(self.record["item_id"])

    @property
    def topic(self) -> str:
        return str(self.record["topic"] or "")

    @property
    def groups(self) -> list[tuple[str, str]]:
        """Return the variable and level of the group that it speaks of, if there is one."""
        if not self.comparison or self.comparison.is_change:
            return []
        return [(self.comparison.cell["variable"], self.comparison.cell["level"])]

    @property
    def waves(self) -> list[str]:
        """Return the earlier and the later wave, if it speaks of a change."""
        if not (self.comparison and self.comparison.is_change):
            return []
        return [self.comparison.other_cell["wave"], self.comparison.cell["wave"]]

    @property
    def is_modelled(self) -> bool:
        return self.shares[0].size is None

    @property
    def claims_difference(self) -> bool:
        return self.comparison is not None

    def sentence(self, reader: "Reader") -> str:
        """Return it as plain text that stands alone, with the item's wording."""
        return sentences.about_item(self.claim(reader), self.record, self.totals.form, reader)

    def headline(self, reader: "Reader") -> str:
        """Return it as a sentence for a page that already shows the item's wording."""
        return reader.say("findings.alone", claim=self.claim(reader))

    def claim(self, reader: "Reader") -> str:
        """Return its words without the item's, and without a full stop."""
        if self.comparison:
            return sentences.of_comparison(self.comparison, self.record, reader)
        return sentences.of_everyone(self.kind, self.shares, self.record, reader)

    def figure(self, reader: "Reader") -> str:
        """Return its shares with their margins of error, as one short line."""
        if self.comparison:
            return sentences.compared_figures(self.comparison, self.record, reader)
        return sentences.figures(self.shares, self.record, reader)


def candidates(release: "Release") -> Sequence[Finding]:
    """Return all that may be said of a release: the default pick, and then the rest, best first."""
    return _ranked(claims_of(release))[1]


def defaults(release: "Release") -> Sequence[Finding]:
    """Return three or four varied findings, or fewer if the sample has fewer items."""
    return _ranked(claims_of(release))[0]


def of_everyone(claims: Claims, record: Record) -> Finding | None:
    """Return the most that may be said of everyone's answers to an item; None without figures."""
    if not (totals := claims.totals(record)):
        return None
    z = claims.z(Family.EVERYONE)
    first, *rest = sorted(totals.main, key=lambda share: -share.value)
    low, high = first.ends(z)
    if low > 0.5:
        return Finding(Kind.MAJORITY, record, totals, (first,), low)
    if totals.correct and high < 0.5:
        return Finding(Kind.MINORITY, record, totals, (first,), 1 - high)
    if rest and (totals.agree or totals.form is Form.DILEMMA):
        if totals.agree and (lead := first.least_lead(rest[0], z)) > 0:
            return Finding(Kind.LEAN, record, totals, (first, rest[0]), lead)
        least, _ = rest[0].ends(z)
        if least > LEAST_SIDE and round(first.value - rest[0].value, 6) <= WIDEST_DIVIDE:
            return Finding(Kind.DIVIDED, record, totals, totals.main, least)
    quoted = totals.main if totals.agree else (first,)
    return Finding(Kind.FIGURE, record, totals, quoted, first.low)


def supported(claims: Claims) -> Iterator[Finding]:
    """Yield every finding, item by item."""
    for record in claims.records:
        whole = of_everyone(claims, record)
        assert whole
        yield whole
        groups = [claims.compare(record, cell) for cell in record["subgroups"]]
        for kind, comparisons in ((Kind.GROUP, groups), (Kind.CHANGE, claims.changes(record))):
            for each in comparisons:
                if each.differs:
                    shares = each.share, each.other
                    yield Finding(kind, record, whole.totals, shares, abs(each.points) / 100, each)


def pick(ranked: Sequence[Finding]) -> list[Finding]:
    """Take findings of different items, preferring a new sort, and then a new topic.

    One that claims nothing only makes up the least number.
    """
    picked: list[Finding] = []
    while len(picked) < MOST_PICKED:
        items, topics = {each.item_id for each in picked}, {each.topic for each in picked} - {""}
        sorts = [_sort(each) for each in picked]
        best = min(
            (each for each in ranked if each.item_id not in items),
            key=lambda each: (
                each.kind is Kind.FIGURE,
                sorts.count(_sort(each)),
                _sort(each),
                each.topic in topics,
            ),
            default=None,
        )
        if not best or (best.kind is Kind.FIGURE and len(picked) >= FEWEST_PICKED):
            break
        picked.append(best)
    return picked


@lru_cache(maxsize=8)
def _ranked(claims: Claims) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    ranked = sorted(
        supported(claims), key=lambda each: (each.kind is Kind.FIGURE, _sort(each), -each.interest)
    )
    picked = pick(ranked)
    return tuple(picked), (*picked, *(each for each in ranked if each not in picked))


def _sort(finding: Finding) -> int:
    """Rank the sorts of finding: shared views first, then differences, dilemmas and knowledge."""
    by_kind = {Kind.CHANGE: 1, Kind.GROUP: 2, Kind.DIVIDED: 3}
    by_form = {Form.DILEMMA: 5, Form.KNOWLEDGE: 6}
    of_views = 4 if finding.kind is Kind.LEAN else 0
    return by_kind.get(finding.kind) or by_form.get(finding.totals.form, of_views)
