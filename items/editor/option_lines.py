"""Read options that come as lines of text, with their mark given apart, as the API gives them."""

from collections.abc import Mapping
from typing import Any

from items.editor.option_rows import Row, filled_lines
from items.kinds.base import Kind
from items.option_marks import Mark, follow, mark_of
from items.scale_details import read_off_scale, spell_off_scale
from items.scales import declared_off
from items.wording import Wording
from tabular.messages import quoted

# In a form's data, this lists the parts that were given, as against those that were left alone.
STATED = "stated"


def written_mark(mark: Mark, wording: Wording) -> str:
    """Return a wording's mark as people write it."""
    if mark.is_single:
        return "".join(map(str, mark.numbers(wording)))
    stored = wording.details.get(mark.name, "")
    return stored and spell_off_scale(stored, wording.options)


def rows_from_lines(
    data: Mapping[str, Any], kind: Kind, before: Wording
) -> tuple[tuple[Row, ...], str]:
    """Return the rows, and what is to be stored for their mark. A ValueError says what is wrong.

    A mark that was left alone follows its option, and is refused where that is in doubt.
    """
    lines = [line.strip() for line in data["options"].splitlines()]
    if lines == [line.strip() for line in "\n".join(before.options).splitlines()]:
        lines = options = list(before.options)
    else:
        options = filled_lines(data["options"])
    if (mark := mark_of(kind)) is None:
        return tuple(map(Row, options)), ""
    written = str(data.get(mark.name) or "").strip()
    if mark.name not in data.get(STATED, ()) and written == written_mark(mark, before):
        numbers = sorted(_followed(mark, n, before, options) for n in mark.numbers(before))
        stored = ";".join(map(str, numbers)) or before.details.get(mark.name, "")
    elif written and mark.is_single:
        stored = str(_number_on_line(mark, written, lines))
    else:
        stored = written and read_off_scale(written, options)
    marked = declared_off(stored)
    return tuple(Row(text, n in marked) for n, text in enumerate(options, start=1)), stored


def _followed(mark: Mark, number: int, before: Wording, options: list[str]) -> int:
    if found := follow(number, before.options, options):
        return found
    label = quoted(before.options[number - 1])
    raise ValueError(
        f"{label} was {mark.noun}, and is not among the new options; give {mark.name} with them"
    )


def _number_on_line(mark: Mark, written: str, lines: list[str]) -> int:
    line = next((n for n, text in enumerate(lines, start=1) if text and str(n) == written), None)
    if line is None:
        raise ValueError(f"{mark.name} is {written}, and no option has that number")
    return sum(map(bool, lines[:line]))
