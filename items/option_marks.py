"""Keep a mark with its option when the options change.

The key, a dilemma's counted action and the options off a scale are all stored as numbers. A page
puts each mark beside its option. A program or a table gives the options and the numbers apart, so
there a number that was left alone may have come to mean another option.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from items.kinds.base import Kind
from items.scales import OFF_SCALE, declared_off
from items.wording import Wording
from tabular.label_match import fold
from tabular.messages import quoted

KEY = "answer"


@dataclass(frozen=True)
class Mark:
    """Describe the mark that a kind's options can bear. `name` is its column in tables."""

    name: str
    label: str
    noun: str
    is_single: bool = True

    def numbers(self, wording: Wording) -> list[int]:
        """Return the numbers, from 1, of the options that a wording declares as marked."""
        if self.name == KEY:
            return [wording.answer] if wording.answer else []
        return declared_off(wording.details.get(self.name, ""))

    def labels(self, wording: Wording) -> list[str]:
        return [wording.options[number - 1] for number in self.numbers(wording)]


def mark_of(kind: Kind) -> Mark | None:
    if kind.has_key:
        return Mark(KEY, "Key", "the key")
    for detail in kind.details:
        if detail.names_option:
            return Mark(detail.name, detail.label, f"the {detail.label.lower()}")
        if detail.name == OFF_SCALE:
            return Mark(detail.name, detail.label, "off the scale", is_single=False)
    return None


def follow(number: int, old: Sequence[str], new: Sequence[str]) -> int | None:
    """Return the number that an option has among the new options, or None if that is in doubt.

    An option that was reworded keeps its number only if nothing suggests that any has moved.
    """
    before, after = list(map(fold, old)), list(map(fold, new))
    label = before[number - 1]
    if after[number - 1 : number] == [label]:
        return number
    if label in after:
        return after.index(label) + 1
    if len(before) != len(after):
        return None
    changed = [place for place, each in enumerate(after) if each != before[place]]
    if any(after[place] in before for place in changed):
        return None
    likeness = {place: SequenceMatcher(None, label, after[place]).ratio() for place in changed}
    own = likeness.pop(number - 1)
    return number if all(own > other for other in likeness.values()) else None


def slide(kind: Kind, earlier: Sequence[Wording], new: Wording, written: str) -> str:
    """Say how a table's mark kept its number and came to another option, or "" if it did not.

    The table may have been made from any of the item's `earlier` wordings, oldest first. `written`
    is the mark's cell, and one that holds the options' own words is beyond doubt.
    """
    if (mark := mark_of(kind)) is None:
        return ""
    numbers, labels = mark.numbers(new), mark.labels(new)
    named = set(map(fold, [written, *written.split(";")]))
    if named.issuperset(map(fold, labels)) or labels == mark.labels(earlier[-1]):
        return ""
    for old in reversed(earlier):
        for number in numbers if mark.numbers(old) == numbers else ():
            if follow(number, old.options, new.options) not in numbers:
                was, now = (quoted(each.options[number - 1]) for each in (old, new))
                return (
                    f"has other options, and {number} in {mark.name}, which was {was} and is now "
                    f"{now}; write the option’s own words in {mark.name}"
                )
    return ""
