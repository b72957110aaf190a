"""Cut a preview down to what a page can show, even for thousands of items."""

from typing import Any

from weighting.inputs.preview import IGNORED, ITEM, Described, Preview

MOST_COLUMNS = 100
MOST_PROBLEMS = 5


def context_of(preview: Preview) -> dict[str, Any]:
    """Return the problems, notes and columns of a preview for its template."""
    return {
        "problems": preview.problems[:MOST_PROBLEMS],
        "more_problems": len(preview.problems[MOST_PROBLEMS:]),
        "notes": preview.notes,
        "files": list(map(_file, preview.files)),
    }


def _file(file: Described) -> dict[str, Any]:
    """Columns that need a decision come first."""
    read = [column for column in file.columns if column.role != IGNORED]
    read.sort(key=lambda column: (not column.has_fault, column.role == ITEM))
    ignored = [column for column in file.columns if column.role == IGNORED]
    return {
        "about": file,
        "read": read[:MOST_COLUMNS],
        "more_read": len(read[MOST_COLUMNS:]),
        "ignored": ignored[: 10 * MOST_COLUMNS],
        "ignored_count": len(ignored),
    }
