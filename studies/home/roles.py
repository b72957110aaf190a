"""Say what each role is for, and what its holder can usefully do while nothing waits for them."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from studies import waiting
from studies.access import StaffRequest
from studies.home.stages import Link, address
from studies.models import Role

MOST_IDEAS = 5

PURPOSES = {
    Role.LEAD: "You take the study from its first item to a leaderboard. You invite the staff, "
    "open the survey and settle what editors disagree on.",
    Role.EDITOR: "You decide what the community is asked, and in which words. No item reaches "
    "anyone until you and a colleague have both approved it.",
    Role.EXPERT: "You vouch for the facts. You vet the themes of knowledge items, and no such "
    "item is approved without an expert. You can also do all that an editor does.",
    Role.FIELD: "You bring people to the survey, and hand out their rewards. Since you see "
    "faces, the site shows you totals only, and never what anyone answered.",
    Role.RESEARCHER: "You turn answers into figures that stand for the population, and score "
    "models against them. Only your role can export individual answers.",
    Role.GOVERNANCE: "You act for the community. You set the terms for its data, and decide "
    "what is published and who gets the full dataset.",
}


@dataclass(frozen=True)
class Idea:
    label: str
    url_name: str
    roles: frozenset[Role]
    order: int
    applies: waiting.Condition
    when: Callable[[StaffRequest], bool]


_ideas: list[Idea] = []


def suggest(
    label: str,
    url_name: str,
    *roles: Role,
    order: int,
    applies: waiting.Condition = waiting.until_closed,
    when: Callable[[StaffRequest], bool] = lambda request: True,
) -> None:
    """Register something that these roles can usefully do, though nobody waits for it."""
    _ideas.append(Idea(label, url_name, frozenset(roles), order, applies, when))


def ideas_for(request: StaffRequest) -> list[Link]:
    """Return the first few ideas for this person, without those that a task already leads to."""
    taken = {task.url for task in waiting.tasks(request)}
    links = (
        Link(idea.label, address(request, idea.url_name))
        for idea in sorted(_ideas, key=attrgetter("order"))
        if idea.roles & request.roles and idea.applies(request.study) and idea.when(request)
    )
    return [link for link in links if link.url and link.url not in taken][:MOST_IDEAS]
