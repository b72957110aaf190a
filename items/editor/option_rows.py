"""The options of a form as one row each, with the row's own mark beside it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms

from items.kinds.base import Kind
from items.option_marks import KEY, mark_of
from items.scales import option_scale
from items.wording import MAX_OPTIONS, Wording

# Without a script, these empty rows are the way to add an option.
SPARE_ROWS = 2
FIRST_ROWS = 4

_PLACE = re.compile(r"[0-9]{1,3}")


@dataclass(frozen=True)
class Row:
    text: str
    is_marked: bool = False


def rows_of(kind: Kind, wording: Wording) -> tuple[Row, ...]:
    """Return a wording's rows. An option that is recognised as off the scale is marked too."""
    mark = mark_of(kind)
    marked = mark.numbers(wording) if mark else []
    if mark and not mark.is_single:
        marked = [place + 1 for place in option_scale(wording).off]
    return tuple(Row(text, n in marked) for n, text in enumerate(wording.options, start=1))


def posted_rows(data: Mapping[str, Any], name: str, known: Sequence[str]) -> tuple[Row, ...]:
    """Return the rows that a page sent, in their order. `known` are the options that it showed.

    Several lines in one row are an option each, and none of them gets that row's mark. An empty row
    is dropped unless it is marked.
    """
    as_shown = {_plain(option): option for option in known}
    ids = [found[1] for key in data if (found := re.fullmatch(rf"{name}-([0-9]+)", key))]

    def position(id_: str) -> tuple[int, int]:
        # A row that was given the place of another goes past it.
        stood, typed = ids.index(id_) + 1, data.get(f"{name}-{id_}-place", "").strip()
        place = int(typed) if _PLACE.fullmatch(typed) else stood
        return place, place - stood

    rows: list[Row] = []
    for id_ in sorted(ids, key=position):
        text = _plain(data[f"{name}-{id_}"])
        is_marked = data.get(f"{name}-mark") == id_ or f"{name}-{id_}-mark" in data
        lines = [as_shown[text]] if text in as_shown else filled_lines(text)
        if len(lines) > 1:
            rows += map(Row, lines)
        elif lines or is_marked:
            rows.append(Row("".join(lines), is_marked))
    return tuple(rows)


def filled_lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))


class OptionRows(forms.Widget):
    """Draw the rows. `static/option-rows.js` adds, removes and moves them."""

    template_name = "items/editor/option_rows.html"
    use_fieldset = True

    def __init__(self, kind: Kind, before: Wording) -> None:
        super().__init__()
        self.kind, self.before = kind, before
        self.rows: tuple[Row, ...] = ()  # what was sent, which the form reads

    def value_from_datadict(self, data: Any, files: Any, name: str) -> tuple[Row, ...]:
        return self.rows

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        rows, mark = list(value or ()), mark_of(self.kind)
        least = self.kind.option_count or (2 if rows else FIRST_ROWS)
        rows += [Row("")] * (least - len(rows))
        spare = 0 if self.kind.option_count else min(SPARE_ROWS, MAX_OPTIONS - len(rows))
        return {
            "name": name,
            "rows": rows + [Row("")] * spare,
            "needed": len(rows),
            "stored": rows_of(self.kind, self.before),
            "blank": Row(""),
            "mark": mark,
            "is_key": mark and mark.name == KEY,
            "is_unmarked": not any(row.is_marked for row in rows),
            "least": self.kind.option_count or 2,
            "most": self.kind.option_count or MAX_OPTIONS,
        }


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()
