"""What one kind of item has to state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from items import scale_details
from items.scales import NO, OFF_SCALE, ORDERED, YES
from items.wording import Wording

SCALE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
# No vowels or look-alikes, so that a code spells no word and can be read aloud.
CODE_LETTERS = "23456789BCDFGHJKMNPQRSTVWXZ"


@dataclass(frozen=True)
class Check:
    """A check is one line of a reviewer's checklist.

    `label` is stored with reviews, so it never changes.
    """

    label: str
    question: str


@dataclass(frozen=True)
class Detail:
    """A detail is a part of a wording that only one kind has.

    `name` is stored, and is its column in tables.
    """

    name: str
    label: str
    help: str = ""
    choices: tuple[str, ...] = ()
    rows: int = 1
    names_option: bool = False  # A table may give the option's text, and its number is stored.
    choice_labels: tuple[str, ...] = ()  # for a form, beginning with that of no choice
    # Given the options, these turn what people write into what is stored, and back.
    read: Callable[[str, Sequence[str]], str] | None = None
    spell: Callable[[str, Sequence[str]], str] | None = None

    def written(self, wording: Wording) -> str:
        """Return what a wording says of this detail, as people write it."""
        stored = wording.details.get(self.name, "")
        return self.spell(stored, wording.options) if self.spell and stored else stored


@dataclass(frozen=True)
class Question:
    """A question is one of several that an item asks. `answer` counts from 1."""

    task: str
    text: str
    options: tuple[str, ...]
    answer: int
    character: str = ""


@dataclass(frozen=True)
class Kind:
    """A kind says how its items are written, imported and reviewed."""

    name: str
    label: str
    purpose: str
    code_prefix: str
    checklist: tuple[Check, ...]
    order: int = 100  # Menus, blocks and reports list kinds by this. Checks come last.
    # The parts of a wording that this kind uses, beyond its text and options.
    fields: tuple[str, ...] = ()
    usual_options: tuple[str, ...] = ()
    needs_expert: bool = False
    # A check tests the respondent's care, and is no part of the benchmark.
    is_check: bool = False
    has_twin: bool = False
    has_grid: bool = False  # Its details place it in the study's grid of domains, roles and facets.
    # Where it is fixed. An item with no options is answered in writing, or through its questions.
    option_count: int | None = None
    may_repeat_in_tables: bool = False  # Two of its options may be the same.
    details: tuple[Detail, ...] = ()
    fault: Callable[[Wording], str] | None = None
    questions: Callable[[Wording], list[Question]] | None = None
    # A sentence or two, for which the automatic hints are made.
    is_statement: bool = True
    is_translated: bool = True
    text_rows: int = 3

    @property
    def has_key(self) -> bool:
        return "answer" in self.fields

    @property
    def has_scale(self) -> bool:
        """Say whether its options are read by `items.scales`."""
        return bool(self.usual_options)

    def fault_of(self, wording: Wording) -> str:
        """Return why this cannot be a wording of the kind, or "" if it can."""
        if self.option_count not in (None, len(wording.options)):
            return f"Give {self.option_count or 'no'} options, not {len(wording.options)}."
        for detail in self.details:
            said = wording.details.get(detail.name, "")
            if said and detail.choices and said not in detail.choices:
                return f"Give {' or '.join(detail.choices)} as its {detail.name}."
        return self.fault(wording) if self.fault else ""


SCALE_DETAILS = (
    Detail(
        ORDERED,
        "Order of the options",
        "Options with no order are shuffled, and have no sides or mean.",
        (YES, NO),
        choice_labels=("Tell from the labels", "A scale, from one end to the other", "No order"),
        read=scale_details.read_ordered,
    ),
    Detail(
        OFF_SCALE,
        "Off the scale",
        "Options that take no side and stand last, with semicolons between them. Left blank, "
        "Don’t know, Refused and the like are recognised. Write “none” if there are none.",
        read=scale_details.read_off_scale,
        spell=scale_details.spell_off_scale,
    ),
)
UNAMBIGUOUS = Check("Unambiguous", "Can it be read in only one way?")
GRAMMATICAL = Check("Grammatical", "Are spelling and grammar right?")
COMMON_WORDS = Check("Common words", "Would every adult know each word?")
