"""Tell whether a number in a table counts an item's options from 1, or is a point of its scale."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from items.numbered_scales import point_of, scale_numbers
from tabular.label_match import fold, fold_code
from tabular.messages import flag, listed, message
from tabular.table import Table
from weighting.dataset import DatasetItem

# Without an items file, a larger number is surely an age, a year or a code for "no answer".
MAX_OPTIONS = 50
NUMBER = re.compile(r"0*([1-9][0-9]{0,8})(?:[.,]00?)?(?:[eE]\+?0+)?")
# The columns by which civiq's own exports are known, long and wide.
_OF_EXPORTS = (("simulated", "revision", "block"), ("simulated", "link", "consent"))


class NumberedTable(Table):
    """Hold answers that civiq itself wrote as option numbers."""


def holds_option_numbers(table: Table) -> bool:
    """Say whether a table's numbers count the options from 1 beyond doubt."""
    is_export = any(all(name in table.frame for name in names) for names in _OF_EXPORTS)
    return is_export or isinstance(table, NumberedTable)


def option_number(text: str, count: int) -> int | None:
    match = NUMBER.fullmatch(text)
    return int(match[1]) if match and int(match[1]) <= count else None


@lru_cache(maxsize=4096)  # Most items of a study share their options.
def named_option(text: str, options: tuple[str, ...]) -> int | None:
    """Return the one option that has this text. A scale's point goes by its number or words too."""
    # An item may offer both 1 and 1.0.
    key_of = fold_code if len(set(map(fold_code, options))) == len(options) else fold
    keys, key = list(map(key_of, options)), key_of(text)
    if keys.count(key) == 1:
        return keys.index(key) + 1
    if not (scale := scale_numbers(options)):
        return None
    number, words = point_of(text)
    own_words = [point_of(option)[1] for option in options]
    if number is None:
        return own_words.index(words) + 1 if words and own_words.count(words) == 1 else None
    if number not in scale:
        return None
    place = scale.index(number)
    return place + 1 if not words or own_words[place] in ("", words) else None


def read_options(
    texts: Sequence[str], labels: Sequence[str], by_scale: bool = False, is_sure: bool = False
) -> tuple[list[int | None], bool]:
    """Return the option that each of one item's answers names, and whether that was in doubt.

    Labels may be numbers too, as on a scale from 0 to 10. So an item's answers are read alike, as
    option numbers or as labels, whichever they all can be. If both fit, `by_scale` chooses the
    points of a numbered scale. Only where the two readings never disagree may they be mixed.
    `is_sure` says that numbers count the options beyond doubt.
    """
    numbers = [option_number(text, len(labels)) for text in texts]
    if is_sure and all(numbers):
        return numbers, False
    named = [named_option(text, tuple(labels)) for text in texts]
    if all(numbers):
        in_doubt = all(named) and named != numbers
        is_point = in_doubt and by_scale and scale_numbers(tuple(labels))
        return named if is_point else numbers, in_doubt
    pairs = list(zip(numbers, named, strict=True))
    if all(named) or any(number and name and number != name for number, name in pairs):
        return named, False
    return [number or name for number, name in pairs], False


@dataclass(frozen=True)
class ScaleReading:
    """Say whether a table's numbers are points of their scale, where both readings would fit.

    `settled` has the scales for which some answer tells, such as a 0 or an 11 on a scale from 0 to
    10. The others follow `usual`, which is beyond doubt if `is_sure`.
    """

    usual: bool
    is_sure: bool
    settled: Mapping[tuple[int | None, ...] | None, bool]

    @classmethod
    def of(
        cls,
        table: Table,
        answers: Iterable[tuple[tuple[str, ...], tuple[str, ...]]],
        *,
        is_own: bool,
    ) -> "ScaleReading":
        """Judge a table by the options and the distinct answers of each of its items.

        `is_own` marks civiq's long format, whose column `option` is meant for option numbers.
        """
        if holds_option_numbers(table):
            return cls(usual=False, is_sure=True, settled={})
        signs: dict[tuple[int | None, ...] | None, set[bool]] = defaultdict(set)
        has_words = False
        for options, texts in set(answers):
            scale = scale_numbers(options)
            for text in texts:
                is_number = option_number(text, len(options)) is not None
                has_words = has_words or not (is_number or named_option(text, options) is None)
                if scale and is_number != (named_option(text, options) is not None):
                    signs[scale].add(not is_number)
        settled = {scale: own.pop() for scale, own in signs.items() if len(own) == 1}
        return cls(usual=has_words or not is_own, is_sure=False, settled=settled)

    def by_scale(self, options: tuple[str, ...]) -> bool:
        return self.settled.get(scale_numbers(options), self.usual) if self.settled else self.usual

    def notes(self, ambiguous: Iterable[DatasetItem]) -> list[str]:
        """Say how items were read whose answers fit both readings, unless that was settled."""
        points: list[str] = []
        counted: list[str] = []
        for item in () if self.is_sure else ambiguous:
            if (scale := scale_numbers(item.options)) not in self.settled:
                (points if scale and self.usual else counted).append(item.item_id)
        notes = []
        if points:
            notes.append(
                message(
                    f"The answers to {listed(points)} were read as the numbers on the scale. If "
                    "they count the options from 1 instead, give each code's label",
                    flag("--value-labels"),
                    ".",
                )
            )
        if counted:
            notes.append(
                f"The labels of {listed(counted)} are numbers too. The answers were read as option "
                "numbers, counted from 1, and not as labels. To have a scale's own numbers read, "
                "give the table one column for each item."
            )
        return notes
