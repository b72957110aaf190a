"""Fill in what an author may leave out of a table to import: ids, and a statement's options.

Tables for `weigh` and `score` get no such help, since answers point at their ids and options.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence

from items.kinds import USUAL
from items.kinds.base import CODE_LETTERS, Kind
from tabular.header import as_headed, name_key
from tabular.label_match import fold

# Two of 100,000 wordings share a code of this length in fewer than one table of 30,000.
CODE_LENGTH = 10
_LIKE_OPTIONS = re.compile(
    r"(choice|response|answer|alternative|opt)s?([0-9]+|[a-z])?|options|scale|[ab]"
)


def code_for(kind: Kind, text: str, options: Sequence[str]) -> str:
    """Return an id that follows from the wording, so that a second import finds the same item."""
    digest = hashlib.sha256(json.dumps(list(map(fold, (text, *options)))).encode()).digest()
    letters = "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:CODE_LENGTH])
    return f"{kind.code_prefix}-{letters}"


def takes_usual_scale(kind: Kind, text: str) -> bool:
    """Say whether a row without options is a statement, with which one can agree or disagree."""
    return kind.name == USUAL and not text.rstrip("\"'”’»)").endswith(("?", "？", "؟"))


def may_hold_options(columns: Iterable[str]) -> bool:
    """Say whether a table has options under other headers, which a usual scale must not replace."""
    keys = {name_key(as_headed(column)) for column in columns} - {"answer"}
    return any(map(_LIKE_OPTIONS.fullmatch, keys))
