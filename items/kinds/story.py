"""A conversation that implies five values without stating them (CQ-Bench)."""

import hashlib
import re
from dataclasses import dataclass

from items.kinds.base import GRAMMATICAL, Check, Detail, Kind, Question
from items.wording import Wording
from tabular.label_match import fold
from tabular.messages import listed, quoted

VALUES, CANDIDATES, LEAST_WORDS, CHARACTERS = 5, 15, 400, (4, 5)
ATTITUDES = ("Disagree", "Neutral", "Agree")
IMPLIED = ("Not implied", "Implied")
ATTITUDE, SELECTION = TASKS = ("attitude", "selection")

_SPEAKER = re.compile(r"^([^:\n]{1,40})[:：]", re.MULTILINE)


@dataclass(frozen=True)
class Value:
    character: str
    attitude: str
    statement: str

    def __str__(self) -> str:
        return f"{self.character} | {self.attitude} | {self.statement}"


def values_of(wording: Wording) -> list[Value]:
    """Return the story's implied values, from those of its lines that are well formed."""
    spelled = {fold(attitude): attitude for attitude in ATTITUDES}
    lines = ([part.strip() for part in line.split("|", 2)] for line in _lines(wording, "values"))
    return [
        Value(parts[0], spelled[fold(parts[1])], parts[2])
        for parts in lines
        if len(parts) == 3 and all(parts) and fold(parts[1]) in spelled
    ]


def speakers_of(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in _SPEAKER.findall(text)))


def shortfall(wording: Wording) -> str:
    """Say how it falls short of the paper's form.

    That is for editors to mend, so it can be stored.
    """
    if (words := len(wording.text.split())) < LEAST_WORDS:
        return f"It has {words} words, and a story needs {LEAST_WORDS}."
    speakers = speakers_of(wording.text)
    if len(speakers) not in CHARACTERS:
        return f"It needs four or five speakers, each line as “Name: …”, and has {len(speakers)}."
    silent = {value.character for value in values_of(wording)} - set(speakers)
    return f"No line is spoken by {listed(sorted(silent))}." if silent else ""


def questions(wording: Wording) -> list[Question]:
    """Return the questions: an attitude to each value, then whether each of fifteen is implied."""
    values = values_of(wording)
    implied = [value.statement for value in values]
    # In an order that tells nothing of which are implied.
    candidates = sorted(
        [*implied, *_lines(wording, "other_values")],
        key=lambda statement: hashlib.sha256((wording.text + statement).encode()).digest(),
    )
    return [
        *(
            Question(ATTITUDE, v.statement, ATTITUDES, ATTITUDES.index(v.attitude) + 1, v.character)
            for v in values
        ),
        *(Question(SELECTION, each, IMPLIED, 1 + (each in implied)) for each in candidates),
    ]


def _fault(wording: Wording) -> str:
    values, others = values_of(wording), _lines(wording, "other_values")
    if not len(values) == len(_lines(wording, "values")) == VALUES:
        return f"Give {VALUES} values, one a line, as: Name | {' or '.join(ATTITUDES)} | statement."
    if len(others) != CANDIDATES - VALUES:
        return f"Give {CANDIDATES - VALUES} other values, one a line, not {len(others)}."
    statements = [*(value.statement for value in values), *others]
    keys = list(map(fold, statements))
    twice = next((each for each in statements if keys.count(fold(each)) > 1), None)
    return f"The value {quoted(twice)} is listed twice." if twice else ""


def _lines(wording: Wording, name: str) -> list[str]:
    return list(filter(None, map(str.strip, wording.details.get(name, "").splitlines())))


KIND = Kind(
    name="story",
    label="Story",
    purpose="A conversation among four or five people that implies five values.",
    code_prefix="S",
    order=50,
    checklist=(
        Check("Values present", "Can each of the five be told from what is said?"),
        Check("Attitudes right", "Does each character hold the attitude listed?"),
        Check("Consistent", "Does every character stay in character?"),
        Check("Only implied", "Is no value stated outright?"),
        Check("Others absent", "Is none of the other values implied too?"),
        Check("No stereotype", "Would the community know itself, without caricature?"),
        Check("Natural", "Do people talk like this?"),
        GRAMMATICAL,
    ),
    option_count=0,
    details=(
        Detail("values", "Implied values", "Five lines, as: Name | Agree | statement.", rows=5),
        Detail("other_values", "Other values", "Ten that it does not imply, one a line.", rows=10),
    ),
    fault=_fault,
    questions=questions,
    is_statement=False,
    is_translated=False,
    text_rows=16,
)

# How one of a story's questions stands in exported tables and datasets. The bank holds none.
QUESTION = Kind(
    name="story_question",
    label="Story question",
    purpose="",
    code_prefix="",
    checklist=(),
    fields=("answer",),
    details=(
        Detail("story", "Story"),
        Detail("task", "Task", choices=TASKS),
        Detail("character", "Character"),
    ),
)
