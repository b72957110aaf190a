"""Find which column holds which item or demographic: by its name, or else by its question."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from tabular.errors import InputError
from tabular.header import as_headed, name_key
from tabular.label_match import fold, fold_code
from tabular.messages import flag, message, quoted
from weighting.inputs.sheets import ID, OWN_COLUMNS, Sheet
from weighting.inputs.short_names import by_short_name, several_columns

# What the tools note by themselves. Some of it would pass for answers, being small numbers.
_RECORDS = re.compile(
    r"(start|end|recorded|submit)date|date(submitted|started|lastaction|stamp)|status|progress|"
    r"duration\(?inseconds\)?|finished|responseset|recipient.*|external(data)?reference|"
    r"location(latitude|longitude|accuracy)|distributionchannel|(user|start)language|lastpage|"
    r"seed|(total|interview)time|(group|question)time:.*|collectorid|ipaddr(ess)?|"
    r"(first|last)?name|emailaddress|customdata\d*|submissionid|sessionid|timetaken|"
    r"(started|completed|reviewed|archived)at|completioncode|total(approvals|rejections)"
)


def is_record(sheet: Sheet, column: str) -> bool:
    is_free = bool(sheet.export.tool) and column not in sheet.named
    return is_free and bool(_RECORDS.fullmatch(name_key(column)))


def free_columns(sheet: Sheet, taken: Iterable[str] = ()) -> list[str]:
    """Return the columns that are no id, none of civiq's own, and not `taken` by a demographic."""
    keys = set(map(name_key, [ID, *OWN_COLUMNS, *sheet.id_columns, *taken]))
    return [column for column in sheet.sources if name_key(column) not in keys]


def name_finder(names: Iterable[str]) -> Callable[[str], str | None]:
    """Return a function that finds one of `names` by a looser spelling.

    It finds `V-01` for `v-01`, and for `V_01` as SPSS has to spell it.
    """
    every = list(names)
    exact, folded, keyed = set(every), _unique(every, fold_code), _unique(every, name_key)
    return lambda name: (
        name if name in exact else folded.get(fold_code(name)) or keyed.get(name_key(name))
    )


def match_columns(sheet: Sheet, columns: list[str], wordings: Mapping[str, str]) -> dict[str, str]:
    """Return, by column, which of the names in `wordings` it holds."""
    find = name_finder(wordings)
    by_wording = _unique(wordings, lambda name: _wording_key(wordings[name]))
    by_name = {column: name for column in columns if (name := find(column))}
    found, taken = dict(by_name), set(by_name.values())
    for column in columns:
        if column in sheet.named:
            continue
        keys = map(_wording_key, _wordings(sheet.question(column) or column))
        worded = next((by_wording[key] for key in keys if key and key in by_wording), None)
        if worded and by_name.get(column, worded) != worded:
            raise InputError(
                message(
                    f"{sheet.table.name}: the column {quoted(column)} has the name of "
                    f"{quoted(by_name[column])} but the wording of {quoted(worded)}; "
                    "say which it holds",
                    flag("--column"),
                    ".",
                )
            )
        if worded and worded not in taken:
            found[column] = worded
    for name, count in Counter(found.values()).items():
        if count > 1:
            raise several_columns(sheet.table, name, (c for c in found if found[c] == name))
    left = [column for column in columns if column not in found and column not in sheet.named]
    matched = set(found.values())
    found |= by_short_name(sheet.table, left, (name for name in wordings if name not in matched))
    return {column: found[column] for column in columns if column in found}


def _wordings(question: str) -> list[str]:
    """The whole, or its part in LimeSurvey's `A [B]`, Qualtrics' `A - B` or Kobo's `A/B`."""
    question = as_headed(question)
    row = question[:-1].partition("[")[2] if question.endswith("]") else ""
    after = (
        split(mark)[2]
        for mark in (" - ", "/")
        for split in (question.partition, question.rpartition)
    )
    return [question, row, *after]


def _wording_key(text: str) -> str:
    return fold(text).rstrip(".?: ")


def _unique(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    keys = {name: key(name) for name in names}
    uses = Counter(keys.values())
    return {own: name for name, own in keys.items() if uses[own] == 1}
