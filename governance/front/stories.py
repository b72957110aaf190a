"""Pair findings, and questions of the public sample, with their charts and addresses."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from governance.findings.approved import Shown
from governance.findings.claims import claims_of
from governance.findings.models import Selection
from governance.findings.totals import Form, Record, parts_of
from governance.releases.models import Release
from governance.sample import addresses, charts, reading
from items.models import Item
from surveys.language.reader import Reader, Wording

# A sentence of more characters is set smaller, so that its chart stays on a phone's first screen.
LONG = 170
# Views tell more of a topic than a quiz does.
_FORMS = (Form.AGREEMENT, Form.SIDES, Form.CHOICE, Form.DILEMMA, Form.KNOWLEDGE)
_REFUSED = (Selection.Status.DECLINED, Selection.Status.TAKEN_DOWN)


@dataclass(frozen=True)
class Story:
    """Hold a question with its chart, and the finding on it if there is one."""

    topic: str
    wording: Wording
    chart: charts.Chart | None
    address: str
    shown: Shown | None = None

    @property
    def repeats_question(self) -> bool:
        """Tell whether the question must be printed, since the finding does not quote it."""
        return self.shown is not None and self.wording.text.strip() not in self.shown.sentence

    @property
    def is_long(self) -> bool:
        said = self.shown.sentence if self.shown else self.wording.text
        return len(said) + self.repeats_question * len(self.wording.text) > LONG


def of_finding(release: Release, shown: Shown, reader: Reader) -> Story:
    """Chart a finding, beside everyone if it is of a group, and by wave if it is of a change."""
    finding = shown.finding
    record = reading.record(release, finding.item_id)
    assert record
    chart = charts.chart(release, record, reader, groups=finding.groups, waves=bool(finding.waves))
    address = addresses.item(release, finding.item_id, next(iter(finding.groups), None))
    return Story(finding.topic, reader.item(record), chart, reader.keep(address), shown)


def of_topics(
    release: Release, reader: Reader, most: int, without: Collection[str] = ()
) -> list[Story]:
    """Chart one question from each of the largest topics, all on one scale.

    The choice never looks at the answers, so it makes no claim that governance has not seen.
    It passes over the items in `without`, those that have lost their approval, and those of
    findings that governance declined or took down.
    """
    approved = release.study.items.filter(status=Item.Status.APPROVED)
    usable = set(approved.values_list("code", flat=True)) - set(without)
    for refused in release.selections.filter(status__in=_REFUSED):
        usable -= {each.item_id for each in refused.worded}
    topics: dict[str, list[Record]] = defaultdict(list)
    for record in claims_of(release).records:
        if record["item_id"] in usable:
            topics[record["topic"] or ""].append(record)
    best = {topic: min(records, key=_preference) for topic, records in topics.items()}
    ranked = sorted(
        best, key=lambda topic: (_preference(best[topic])[0], -len(topics[topic]), topic)
    )
    return [_of_question(release, best[topic], reader) for topic in ranked[:most]]


def _preference(record: Record) -> tuple[int, int, float, str]:
    """Put views first, then what the most people can read, then what was measured best."""
    form, languages = _FORMS.index(parts_of(record)[0]), len(record.get("translations") or ())
    return form, -languages, -(record["effective_n"] or 0), record["item_id"]


def _of_question(release: Release, record: Record, reader: Reader) -> Story:
    address = reader.keep(addresses.item(release, record["item_id"]))
    chart = charts.chart(release, record, reader, is_listed=True)
    return Story(record["topic"] or "", reader.item(record), chart, address)
