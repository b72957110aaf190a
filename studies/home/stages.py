"""The stages of a study's way from its sources to a leaderboard, and where each one stands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from django.db.models import TextChoices
from django.urls import resolve, reverse

from studies.access import Rule, StaffRequest


class State(TextChoices):
    AHEAD = "ahead", "Not started"
    UNDER_WAY = "under-way", "Under way"
    DONE = "done", "Done"
    SKIPPED = "skipped", "Not used"


@dataclass(frozen=True)
class Standing:
    """How far a stage has come. All staff see its state, and only some see the rest."""

    state: State
    figure: int | None = None
    unit: str = ""  # what the figure counts, in the singular
    note: str = ""
    is_simulated: bool = False
    url: str = ""  # of a public page, for those who may open none of the stage's own


@dataclass(frozen=True)
class Stage:
    """One stage of the way. `add` describes the fields."""

    title: str
    purpose: str
    order: int
    doors: Mapping[str, str]
    pages: tuple[str, ...]
    figures_for: Rule
    stands: Callable[[StaffRequest], Standing]


@dataclass(frozen=True)
class Link:
    label: str
    url: str


STAGES: list[Stage] = []


def add(
    title: str,
    purpose: str,
    *,
    order: int,
    doors: Mapping[str, str],
    pages: tuple[str, ...] = (),
    figures_for: Rule,
) -> Callable[[Callable[[StaffRequest], Standing]], Callable[[StaffRequest], Standing]]:
    """Register a function that says where one stage stands.

    Args:
        title: The stage's name, in one word.
        purpose: What happens in it, and who does that.
        order: Its place on the way.
        doors: The labels of the links that lead into it, by the name of each page. The home
            page uses the first that a person may open.
        pages: The names of its pages, which end by saying what comes next.
        figures_for: Who may see its numbers.
    """

    def register(stands: Callable[[StaffRequest], Standing]) -> Callable[[StaffRequest], Standing]:
        STAGES.append(Stage(title, purpose, order, doors, pages, figures_for, stands))
        STAGES.sort(key=attrgetter("order"))
        return stands

    return register


def address(request: StaffRequest, url_name: str) -> str:
    """Return the address of one of the study's pages, or "" if this person may not open it."""
    url = reverse(url_name, args=[request.study.slug])
    rule: Rule = vars(resolve(url).func)["rule"]
    return url if rule.admits(request.roles) else ""


def doors_of(stage: Stage, request: StaffRequest) -> list[Link]:
    """Return the ways into a stage that are open to this person."""
    links = (Link(label, address(request, name)) for name, label in stage.doors.items())
    return [link for link in links if link.url]


def standing_of(stage: Stage, request: StaffRequest) -> Standing:
    """Return where a stage stands, without the numbers that this person may not see."""
    found = stage.stands(request)
    return found if stage.figures_for.admits(request.roles) else Standing(found.state)


def after(url_name: str) -> Stage | None:
    """Return the stage that follows the one to which a page belongs."""
    pairs = pairwise(STAGES)
    return next((later for stage, later in pairs if url_name in stage.pages), None)
