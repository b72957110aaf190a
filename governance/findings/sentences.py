"""Put claims into the reader's language, as plain text. The phrases are in `findings.*.toml`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from governance.findings.claims import Comparison
from governance.findings.totals import Cell, Form, Record, Share, parts_of

if TYPE_CHECKING:
    from surveys.language.reader import Reader


def verdict(comparison: Comparison, record: Record, reader: "Reader") -> str:
    """Return one sentence on a comparison, whatever it showed, for a page that shows the item."""
    return reader.say("findings.alone", claim=of_comparison(comparison, record, reader))


def about_item(claim: str, record: Record, form: Form, reader: "Reader") -> str:
    """Make a claim stand alone, by quoting the item. A dilemma's situation is too long to quote."""
    frame = {Form.AGREEMENT: "statement", Form.DILEMMA: "dilemma"}.get(form, "question")
    return reader.say(f"findings.about.{frame}", claim=claim, text=reader.item(record).text.strip())


def of_everyone(kind: str, shares: Sequence[Share], record: Record, reader: "Reader") -> str:
    """Return a claim about everyone's answers, which quotes one share or two."""
    first, last = shares[0], shares[-1]
    claim = reader.say(
        f"findings.everyone.{'figures' if kind == 'figure' and len(shares) > 1 else kind}",
        percent=reader.percent(first.value),
        answered=_answered(first, record, reader),
        other_percent=reader.percent(last.value),
        other_answered=_answered(last, record, reader),
    )
    return reader.say("findings.by_model", claim=claim) if first.size is None else claim


def of_comparison(comparison: Comparison, record: Record, reader: "Reader") -> str:
    """Return what a comparison of a group with everyone, or of two waves, allows."""
    values = {
        "percent": reader.percent(comparison.share.value),
        "other_percent": reader.percent(comparison.other.value),
        "answered": _answered(comparison.share, record, reader),
        "to_answer": _answered(comparison.share, record, reader, "to_answer"),
        "name": name_of(comparison.cell, reader),
        "other_name": name_of(comparison.other_cell, reader),
    }
    subject = "wave" if comparison.is_change else "group"
    return reader.say(f"findings.{subject}.{comparison.verdict}", **values)


def figures(shares: Sequence[Share], record: Record, reader: "Reader") -> str:
    """Return shares of everyone with their 95% intervals."""
    line = "; ".join(_figure(share, record, reader) for share in shares)
    return reader.say("findings.by_model", claim=line) if shares[0].size is None else line


def compared_figures(comparison: Comparison, record: Record, reader: "Reader") -> str:
    """Return the two shares of a comparison, each with its name and its 95% interval."""
    sides = [(comparison.cell, comparison.share), (comparison.other_cell, comparison.other)]
    return "; ".join(
        reader.say(
            "findings.named", name=name_of(cell, reader), figure=figures([share], record, reader)
        )
        for cell, share in (reversed(sides) if comparison.is_change else sides)
    )


def name_of(cell: Cell, reader: "Reader") -> str:
    """Return the name of a wave, of a group or of everyone."""
    if "order" in cell:
        return reader.of(cell["wave"])
    if "level" not in cell:
        return reader.say("site.everyone")
    variable, level = reader.of(cell["variable"]).replace("_", " "), reader.of(cell["level"])
    if cell["variable"] == cell["level"]:
        return level
    return reader.say("findings.level", variable=variable[:1].upper() + variable[1:], level=level)


def _figure(share: Share, record: Record, reader: "Reader") -> str:
    answered, percent = _answered(share, record, reader), reader.percent(share.value)
    low, high = (reader.percent(end / 100) for end in (share.low_percent, share.high_percent))
    return reader.say("findings.figure", percent=percent, answered=answered, low=low, high=high)


def _answered(share: Share, record: Record, reader: "Reader", mood: str = "answered") -> str:
    """Return what the people of a share did, such as "agree" or "chose “Often”"."""
    form, parts = parts_of(record)
    if form in (Form.AGREEMENT, Form.KNOWLEDGE):
        name = next(name for name, places in parts.items() if places == share.places)
        return reader.say(f"findings.{mood}.{name}")
    options = reader.item(record).options
    first, last = (options[share.places[end]].rstrip(". ") for end in (0, -1))
    count = {1: "option", 2: "either"}.get(len(share.places), "range")
    return reader.say(f"findings.{mood}.{count}", option=first, last=last)
