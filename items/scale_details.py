"""The details in which an item declares its scale, as people write them and as they are stored.

People name the options that are off the scale by label or by number. Their numbers are stored, so
that the declaration holds for a translation too.
"""

import re
from collections.abc import Mapping, Sequence

from items.scales import NO, NONE, OFF_SCALE, ORDERED, YES, declared_off
from items.wording import Wording
from tabular.label_match import fold
from tabular.messages import quoted

# An option may be labelled None, and this cannot be taken for it.
_NO_OPTION = "no option"
_ORDERS = {
    **dict.fromkeys((YES, "y", "true", "1", "1.0", "ordered"), YES),
    **dict.fromkeys((NO, "n", "false", "0", "0.0", "unordered"), NO),
}
_NUMBER = re.compile(r"(?:option[ _]?)?([0-9]{1,3})(?:\.0)?")
_STORED = re.compile(rf"{NONE}|[1-9][0-9]?(;[1-9][0-9]?)*")


def read_ordered(written: str, options: Sequence[str]) -> str:
    """Return `yes` or `no`. A ValueError says what is wrong with anything else."""
    if fold(written) not in _ORDERS:
        raise ValueError(f"{quoted(written)} is neither {YES} nor {NO}")
    return _ORDERS[fold(written)]


def read_off_scale(written: str, options: Sequence[str]) -> str:
    """Return the options' numbers as they are stored. A ValueError says what is wrong."""
    labels = [fold(option) for option in options]
    if fold(written) == _NO_OPTION or (fold(written) == NONE and NONE not in labels):
        return NONE
    names = [written]
    for separator in (r"[;|\n]", ","):  # A label may hold either.
        names = [
            part.strip()
            for name in names
            for part in ([name] if fold(name) in labels else re.split(separator, name))
        ]
    numbers = sorted({_number_of(name, options) for name in names if name})
    if len(options) - len(numbers) < 2:
        raise ValueError("at least two options must stay on the scale")
    return ";".join(map(str, numbers))


def spell_off_scale(stored: str, options: Sequence[str]) -> str:
    """Return what `read_off_scale` reads back, by label where that is beyond doubt."""
    if stored == NONE:
        return _NO_OPTION if NONE in map(fold, options) else NONE
    names = [(number, options[number - 1]) for number in declared_off(stored)]
    return "; ".join(f"option {n}" if _is_doubtful(label) else label for n, label in names)


def scale_fault(wording: Wording) -> str:
    """Return what is wrong with a stored declaration, or "" if nothing is."""
    stored, count = wording.details.get(OFF_SCALE, ""), len(wording.options)
    if stored and not (_STORED.fullmatch(stored) and max(declared_off(stored), default=0) <= count):
        return f"Give {NONE}, or numbers up to {count} between semicolons, as its {OFF_SCALE}."
    return ""


def declarations(details: Mapping[str, str]) -> dict[str, str]:
    """Return those of an item's details that declare its scale."""
    return {name: details[name] for name in (ORDERED, OFF_SCALE) if details.get(name)}


def _is_doubtful(label: str) -> bool:
    is_reserved = fold(label) == _NO_OPTION or _NUMBER.fullmatch(fold(label))
    return bool(is_reserved or re.search(r"[;|\n]", label))


def _number_of(name: str, options: Sequence[str]) -> int:
    readings = {n for n, option in enumerate(options, 1) if fold(option) == fold(name)}
    if (match := _NUMBER.fullmatch(fold(name))) and 1 <= int(match[1]) <= len(options):
        is_spelled_out = fold(name).startswith("option")
        readings = {int(match[1])} if is_spelled_out else readings | {int(match[1])}
    if not readings:
        raise ValueError(f"{quoted(name)} is not the label or number of an option")
    if len(readings) > 1:
        meanings = " or ".join(
            f"'option {n}' for {quoted(options[n - 1])}" for n in sorted(readings)
        )
        raise ValueError(f"{quoted(name)} could mean two options; write {meanings}")
    return readings.pop()
