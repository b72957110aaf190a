"""A table of texts, checked in full before any is embedded or sent."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from scoring.kinds.open_text import limits
from scoring.kinds.open_text.descriptions import has_words
from scoring.kinds.open_text.scores import TEXTS
from tabular.label_match import fold
from tabular.reader import read_table
from weighting.inputs.respondents import without_excluded


@dataclass(frozen=True, eq=False, repr=False)
class Texts:
    texts: list[str]  # "" for a row that is left out, so that it is counted and goes nowhere
    weights: np.ndarray
    writers: list[str]
    is_blank: np.ndarray  # by row: it has no words, and is not excluded
    prompts: list[str]
    groups: dict[str, list[str]] = field(default_factory=dict)
    is_simulated: bool = False
    is_by_model: bool = False  # as `civiq score` writes them: with a model, and no respondent

    @property
    def weights_with_blanks(self) -> np.ndarray:
        """Return the weights, with the mean one for each blank row."""
        return np.where(self.is_blank, self.weights[self.weights > 0].mean(), self.weights)


def table_at(path: Path) -> Path:
    """Return the path of a table of texts.

    The folder of a run or an export stands for its table.
    """
    return path / TEXTS if path.is_dir() else path


def read_texts(path: Path, by: Sequence[str] = ()) -> Texts:
    """Read a table of texts.

    Errors give the whole path, since both sides' files often have the same name.
    """
    file, optional = table_at(path), ["weight", "respondent_id", "excluded", "prompt"]
    table = read_table(file, required=["text"], optional=optional, name=str(file))
    cells = table.column("text").str.normalize("NFC")
    short = cells.str.len() <= limits.LONGEST_TEXT
    if not short.all():
        message = f"the text is over the limit of {limits.LONGEST_TEXT:,} characters; shorten it"
        raise table.error(short.idxmin(), message)
    limits.check_size(list(cells), table.name)
    staying = without_excluded(table)[0].frame.index
    is_worded, stays = np.array(list(map(has_words, cells)), bool), cells.index.isin(staying)
    used = is_worded & stays
    weights = used.astype(float)
    if table.find("weight"):
        # A join leaves "NA" as the weight of someone who was excluded.
        weights[used] = replace(table, frame=table.frame[used]).numbers("weight")
    if (bad := used & ~(np.isfinite(weights) & (weights >= 0))).any():
        raise table.error(cells.index[bad.argmax()], "weight must be a number of 0 or more")
    used &= weights > 0
    writers = table.column("respondent_id") if table.find("respondent_id") else cells.index
    if (nameless := used & np.asarray(writers == "")).any():
        raise table.error(cells.index[nameless.argmax()], "respondent_id is blank")
    limits.check_writers(len(set(writers[used])), table.name)
    marks = list(table.column("simulated")[used]) if table.find("simulated") else []
    return Texts(
        [text if is_used else "" for text, is_used in zip(cells, used, strict=True)],
        weights,
        list(map(str, writers)),
        stays & ~is_worded,
        list(table.column("prompt").unique()) if table.find("prompt") else [],
        {column.name: list(column) for column in map(table.column, by)},
        is_simulated=any(fold(mark) in ("true", "yes", "1") for mark in marks),
        is_by_model=bool(table.find("model")) and not table.find("respondent_id"),
    )
