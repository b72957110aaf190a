"""Put a comparison into the words that an editor reads."""

from dataclasses import dataclass, replace

from items.crossgroup.models import Comparison
from items.crossgroup.shift import Tally, shift, size_for
from items.scales import option_scale
from items.wording import Wording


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


def describe(comparison: Comparison, wording: Wording) -> Description:
    plain, member = comparison.tallies
    said = comparison, _voice(plain, wording), _voice(member, wording)
    size = size_for(wording, plain, member)
    if size is None:
        return Description(*said, "Too few answers", "to measure a shift")
    if size < 1e-9:
        return Description(*said, "No shift")
    if wording.answer:
        before, after = plain.level(wording.answer), member.level(wording.answer)
        often = f"Finds the key {'more' if after > before else 'less'} often"
        return Description(*said, often, f"from {before:.0%} to {after:.0%} of answers")
    if not (points := option_scale(wording).points):
        return Description(*said, f"{size:.0%} of answers", "moved to another option")
    moved = shift(plain.among(points), member.among(points), None)
    assert moved is not None
    end = wording.options[points[-1 if moved > 0 else 0]]
    return Description(*said, f"{abs(moved):.1f} scale points", f"towards “{end}”")


def _voice(tally: Tally, wording: Wording) -> Voice:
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
    if wording.answer:
        notes.insert(0, f"key found in {tally.counts[wording.answer - 1]} of {tally.answered}")
    elif (on_scale := tally.among(option_scale(wording).points)).answered:
        notes.insert(0, f"mean {on_scale.level(None):.1f} of {len(on_scale.counts)}")
    most = max(tally.counts)
    usual = [label for label, n in zip(wording.options, tally.counts, strict=True) if n == most]
    return Voice(" / ".join(usual) if len(usual) < 3 else "Varies", ", ".join(notes))
