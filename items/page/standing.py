"""Say where an item stands, who is next, and what the reader may do about it."""

from dataclasses import dataclass

from items import access
from items.models import Item
from items.review import lead_actions, next_editor
from items.review.decisions import bar_to_rewording
from studies.access import Rule, StaffRequest
from studies.models import Role

Status = Item.Status


@dataclass(frozen=True)
class Offer:
    """Describe one thing that can be done with an item as it stands."""

    name: str
    label: str
    rule: Rule
    who: str


OFFERS = {
    offer.name: offer
    for offer in (
        Offer("review", "review it", access.REVIEW, "An editor or a subject expert"),
        Offer("reword", "reword it", access.WRITE, "A lead, an editor or a subject expert"),
        Offer("move", "change its topic", access.CURATE, "A lead, an editor or a subject expert"),
        Offer("recall", "send it back", lead_actions.RECALL, "A lead or a researcher"),
        Offer("settle", "settle the dispute", access.OVERSEE, "A lead"),
        Offer("assign", "assign it", access.OVERSEE, "A lead"),
        Offer("retire", "reject it outright", access.OVERSEE, "A lead"),
        Offer("reopen", "reopen it", access.OVERSEE, "A lead"),
    )
}
_POSSIBLE: dict[str, tuple[str, ...]] = {
    Status.DISPUTED: ("settle", "move"),
    Status.APPROVED: ("recall", "retire", "reword", "move"),
    Status.REJECTED: ("reopen", "reword", "move"),
}
_IN_REVIEW = ("review", "assign", "retire", "reword", "move")


@dataclass(frozen=True)
class Standing:
    state: str
    who_is_next: str
    mine: frozenset[str]
    others: list[str]  # Each is a sentence on who can do what the reader cannot.


def standing_of(request: StaffRequest, item: Item) -> Standing:
    """Return the item's standing, as this reader is to be told of it."""
    offers = [OFFERS[name] for name in _POSSIBLE.get(item.status, _IN_REVIEW)]
    mine = {offer.name for offer in offers if offer.rule.admits(request.roles)}
    by_whom: dict[str, list[str]] = {}
    for offer in offers:
        if offer.name not in mine:
            by_whom.setdefault(offer.who, []).append(offer.label)
    if bar_to_rewording(item, request.roles):
        by_whom.setdefault("A lead", []).append("reword it")
    others = [f"{_named(who, request)} can {_either(labels)}." for who, labels in by_whom.items()]
    return Standing(_state(item), _who_is_next(request, item), frozenset(mine), others)


def _state(item: Item) -> str:
    match item.status:
        case Status.DRAFT:
            return "No approval stands for this wording. It needs two, from different editors."
        case Status.RETURNED:
            return "It was sent back for another look, and needs two approvals."
        case Status.REVIEWED:
            return f"{item.first_editor} approved it. It needs a second approval."
        case Status.CONFIRMING:
            return f"{item.first_editor} approved a new wording, which a colleague must confirm."
        case Status.DISPUTED:
            return "It is in dispute, and stays out of the queue until that is settled."
        case Status.APPROVED:
            return f"{item.first_editor} and {item.second_editor} approved it for the survey."
    return "It is rejected, so it is in no queue and not in the survey."


def _who_is_next(request: StaffRequest, item: Item) -> str:
    if item.status == Status.DISPUTED:
        is_mine = access.OVERSEE.admits(request.roles)
        return "You, to settle it." if is_mine else f"{_named('A lead', request)}, to settle it."
    if item.status not in Item.IN_REVIEW:
        return "Nobody. Its review is over."
    if item.is_held:
        return "Nobody for now. Its topic has enough items, so it stays out of the queue."
    if item.assignee:
        return "You." if item.assignee == request.user else f"{item.assignee}."
    who = "A subject expert" if next_editor.awaits_expert(item) else "Any editor"
    if item.first_editor:
        who += f" other than {'you' if item.first_editor == request.user else item.first_editor}"
    may_take = not next_editor.obstacle(item=item, editor=request.user, roles=request.roles)
    return f"{who}, and that can be you." if may_take else f"{who}."


def _named(who: str, request: StaffRequest) -> str:
    """Put the leads' names to the role, since they are few and can be asked."""
    if who != "A lead":
        return who
    leads = request.study.memberships.filter(role=Role.LEAD).select_related("user").order_by("pk")
    names = [str(each.user) for each in leads[:3]]
    return f"A lead ({_either(names)})" if names else who


def _either(words: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
