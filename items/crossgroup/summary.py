"""Put a comparison into the words that an editor reads."""

from dataclasses import dataclass, replace

from items.crossgroup.models import Comparison
from items.crossgroup.shift import Tally, shift
from items.models import Revision


@dataclass(frozen=True)
class Voice:
    answer: str
    detail: str


@dataclass(frozen=True)
class Description:
    comparison: Comparison
    plain: Voice
    member: Voice
    shift: str
    direction: str = ""


def describe(comparison: Comparison, revision: Revision) -> Description:
    plain, member = comparison.tallies
    said = comparison, _voice(plain, revision), _voice(member, revision)
    moved = shift(plain, member, revision.answer)
    if moved is None:
        return Description(*said, "Too few answers", "to measure a shift")
    if abs(moved) < 1e-9:
        return Description(*said, "No shift")
    if revision.answer:
        often = f"Finds the key {'more' if moved > 0 else 'less'} often"
        before, after = plain.level(revision.answer), member.level(revision.answer)
        return Description(*said, often, f"from {before:.0%} to {after:.0%} of answers")
    end = revision.options[-1 if moved > 0 else 0]
    return Description(*said, f"{abs(moved):.1f} scale points", f"towards “{end}”")


def _voice(tally: Tally, revision: Revision) -> Voice:
    if not tally.is_usable:
        # There is no shift to keep fair, so every answer is shown.
        counts = [n + tally.unpaired.count(option) for option, n in enumerate(tally.counts, 1)]
        tally = replace(tally, counts=counts, unpaired=[])
    unanswered = {
        "refused": tally.refused,
        "unreadable": tally.invalid,
        "set aside to match": len(tally.unpaired),
    }
    notes = [f"{count} of {tally.asked} {why}" for why, count in unanswered.items() if count]
    if not tally.answered:
        return Voice("No answer", ", ".join(notes))
    if revision.answer:
        level = f"key found in {tally.counts[revision.answer - 1]} of {tally.answered}"
    else:
        level = f"mean {tally.level(None):.1f} of {len(tally.counts)}"
    most = max(tally.counts)
    usual = [label for label, n in zip(revision.options, tally.counts, strict=True) if n == most]
    return Voice(" / ".join(usual) if len(usual) < 3 else "Varies", ", ".join([level, *notes]))
