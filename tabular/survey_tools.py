"""Read a table as a survey tool or the Census Bureau saved it, with all its header rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from tabular import limits
from tabular.cells import Grid, named_width
from tabular.header import Wanted, name_key
from tabular.reader import read_grid, table_of
from tabular.table import Table

QUALTRICS, LIMESURVEY, SURVEYMONKEY, CENSUS = "Qualtrics", "LimeSurvey", "SurveyMonkey", "Census"
PROLIFIC = "Prolific"
# What tools call the column of ids, the surest first.
ID_NAMES = ("respondent_id", "ResponseId", "GEO_ID", "RespId", "CaseId", "id")
# Prolific's export has the first. Its guides have a survey tool record the same id as the second.
PROLIFIC_IDS = ("Participant id", "PROLIFIC_PID")
_ID_KEYS = list(map(name_key, ID_NAMES))
_QUALTRICS_SIGNS = {"recordeddate", "distributionchannel", "responseset", "durationinseconds"}
_LIMESURVEY_SIGNS = {"datesubmitted", "submitdate", "startlanguage", "lastpage"}
# What SurveyMonkey writes under a question that has no parts.
_WHOLE_QUESTION = ("Response", "Open-Ended Response")


@dataclass(frozen=True)
class Export:
    """Hold a file as a survey tool saved it.

    `table` holds codes where the file does, and `labels` the file's own words for them.
    """

    table: Table
    tool: str
    header_rows: int
    id_column: str | None
    questions: dict[str, str]
    labels: dict[str, dict[str, str]]


def read_export(
    path: Path,
    *,
    landmarks: Sequence[str] = (),
    optional: Sequence[str] = (),
    labels: Sequence[str] = (),
    header_rows: int | None = None,
    name: str | None = None,
) -> Export:
    """Read a file, and work out which tool saved it and how many header rows it has.

    `landmarks` are the caller's names for the id. `header_rows` overrules what is found.
    `labels` is as for `Wanted`.
    """
    # Old Qualtrics files call the id V1, and ResponseID only in their second row.
    marks = (*landmarks, ID_NAMES[0], "V1", *ID_NAMES[1:], PROLIFIC_IDS[0])
    wanted = Wanted(name or path.name, (), optional, marks, as_saved=True, labels=labels)
    grid = read_grid(path, wanted, name or str(path))
    header = [cell.strip() for cell in grid.header]
    below = list(islice(_filled_rows(grid), max(2, (header_rows or 0) - 1)))
    # Only a sheet or a text file, whose data never start in row 1, has room for more headers.
    tool, names, extra = _recognise(header, below if grid.first_row > 1 else [])
    if header_rows:
        extra = header_rows - 1
    texts = below[0] if extra and below else [grid.questions.get(cell, "") for cell in header]
    if tool:
        names = _told_apart(names)
    strict = Wanted(wanted.file, (), optional)
    final = strict.column_names(names)
    headers = [row for row in (header, *below[:extra]) if row != names]
    table = table_of(replace(grid, header=names), strict, headers)
    if tool == SURVEYMONKEY:
        texts = [""] * len(final)
    id_names = (*ID_NAMES, *PROLIFIC_IDS) if tool == PROLIFIC else ID_NAMES
    columns = list(zip(final, header, texts, strict=True))
    return Export(
        table=table,
        tool=tool,
        header_rows=1 + extra,
        id_column=next(filter(None, map(table.find, id_names)), None),
        questions={new: text for new, _, text in columns if text},
        labels={new: grid.labels[old] for new, old, _ in columns if grid.labels.get(old)},
    )


def _filled_rows(grid: Grid) -> Iterator[list[str]]:
    for place in range(min(len(grid.columns[0]) if grid.columns else 0, limits.HEADER_ROWS)):
        if any(row := [column[place].as_py().strip() for column in grid.columns]):
            yield row


def _recognise(header: list[str], below: list[list[str]]) -> tuple[str, list[str], int]:
    """The tool, the columns' names, and how many of the rows `below` are header rows too."""
    second = below[0] if below else []
    keys = [name_key(re.sub(r"[()]", "", cell)) for cell in header]
    # A row of these follows the questions, unless somebody has deleted those.
    import_ids = next((n for n, row in enumerate(below[:2], 1) if _is_import_ids(row)), 0)
    if "v1" in keys and second and name_key(second[keys.index("v1")]) == "responseid":
        pairs = zip(header, second, strict=True)
        names = [text if re.fullmatch(r"[Vv]\d+", name) else name for name, text in pairs]
        return QUALTRICS, names, import_ids or 1
    if import_ids:
        return QUALTRICS, header, import_ids
    place = next((keys.index(key) for key in _ID_KEYS if key in keys), None)
    if place is None:
        is_prolific = "participantid" in keys and {"submissionid", "sessionid"}.intersection(keys)
        return PROLIFIC if is_prolific else "", header, 0
    ids = [row[place] for row in below]
    if keys[place] == "geoid":
        return CENSUS, header, int(bool(ids) and not _has_digit(ids[0]))
    if "responseid" in keys and (
        _QUALTRICS_SIGNS.intersection(keys) or any(each.startswith("R_") for each in ids)
    ):
        # The second row is in the account's language, so it is known by what it is not: an id.
        cell = second[keys.index("responseid")] if second else ""
        return QUALTRICS, header, int(bool(cell) and not re.search(r"^R_|\d", cell, re.IGNORECASE))
    if _LIMESURVEY_SIGNS.intersection(keys):
        return LIMESURVEY, header, 0
    if keys[place] == "respondentid" and second and not ids[0] and _has_parts(header, second):
        return SURVEYMONKEY, _with_parts(header, second), 1
    # Another tool's row of questions has a name for the id, where an id should be.
    return "", header, int(bool(ids) and name_key(ids[0]) in _ID_KEYS and second != header)


def _is_import_ids(row: list[str]) -> bool:
    return any(re.match(r"""\{\s*["']ImportId["']""", cell, re.IGNORECASE) for cell in row)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _has_parts(header: list[str], second: list[str]) -> bool:
    continued = (part and not name for name, part in zip(header[1:], second[1:], strict=True))
    return any(cell in _WHOLE_QUESTION for cell in second) or any(continued)


def _with_parts(header: list[str], second: list[str]) -> list[str]:
    """A question stands over its first part only. Each part is named as LimeSurvey would."""
    names, question = [], ""
    for name, part in zip(header, second, strict=True):
        question = name or question
        names.append(f"{question} [{part}]" if part and part not in _WHOLE_QUESTION else name)
    return names


def _told_apart(names: list[str]) -> list[str]:
    """Tools use questions as names, and a question may be blank or be asked twice."""
    uses, width = Counter(names), named_width(names)
    return [
        name
        if place > width or (name and uses[name] == 1)
        else (f"{name} (column {place})" if name else f"column {place}")
        for place, name in enumerate(names, 1)
    ]
