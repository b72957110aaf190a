"""Checks of a respondent's care, and one item in each of the review's side roads."""

from dataclasses import replace

from civiq.demo.bank import PROVENANCE
from items.kinds.base import SCALE
from items.models import Item
from items.new_items import NewItem, add_items
from items.review import decisions
from items.review.decisions import Notes
from items.wording import Wording
from studies.models import Study, User

ATTENTION = {
    "To show that you are reading, please choose “Disagree” for this one.": 2,
    "This one checks that the page shows properly. Please choose “Strongly agree”.": 5,
    "Please choose “Strongly disagree” here, whatever your views are.": 1,
}
# By the twin's code: the same view in other words, and whether it is reversed.
REWORDINGS = {
    "V019": ("Selling marijuana for recreational use should be against the law.", True),
    "V031": ("My neighborhood should have more police on patrol.", False),
    "V055": ("Pastors should keep candidate endorsements out of their sermons.", True),
}
SIDE_ROADS = (
    "Banks ought to be obliged to extend more credit to Black-owned firms.",
    "Election Day should be a public holiday.",
    "Teachers deserve better.",
)


def add(study: Study, staff: dict[str, User]) -> None:
    first, second = staff["demo-editor"], staff["demo-editor-2"]
    checks = [NewItem("attention", Wording(text, SCALE, key)) for text, key in ATTENTION.items()]
    for code, (text, is_reversed) in REWORDINGS.items():
        wording = Wording(text, SCALE, is_reversed=is_reversed)
        checks.append(NewItem("consistency", wording, twin=study.items.get(code=code)))
    for item in _add(study, checks):
        for editor in (first, second):
            decisions.approve(revision=item.revision, by=editor)

    drafts = [NewItem("value", Wording(text, SCALE)) for text in SIDE_ROADS]
    edited, disputed, returned = (item.revision for item in _add(study, drafts))
    for revision in (edited, disputed, returned):
        decisions.approve(revision=revision, by=first)
    plainer = replace(edited.wording, text="Banks should have to lend more to Black-owned firms.")
    decisions.approve(
        revision=edited, wording=plainer, notes=Notes("", ("Common words",)), by=second
    )
    why = Notes("It would suit any survey; it says little about this community.", ("Relevant",))
    decisions.reject(revision=disputed, notes=why, by=second)
    why = Notes("Better pay, or more respect? Please say which.", ("Unambiguous",))
    decisions.send_back(revision=returned, notes=why, by=second)


def _add(study: Study, new: list[NewItem]) -> list[Item]:
    return add_items(study=study, new=[replace(n, provenance=PROVENANCE) for n in new], by=None)
