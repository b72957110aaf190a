"""What each role does, in the words of the staff page and of an invitation."""

from collections.abc import Collection

from studies.models import Role

DUTIES = {
    Role.LEAD: "Sets the study up, opens the survey and manages the staff.",
    Role.EDITOR: "Writes and reviews items. Each item needs two reviewers.",
    Role.EXPERT: "Reviews items too, and vouches for the facts in knowledge items.",
    Role.FIELD: "Runs events, shares links and hands out rewards. Sees no answers.",
    Role.RESEARCHER: "Reads and exports every person’s answers, weighs them and scores models.",
    Role.GOVERNANCE: "Decides for the community what is released, and who gets the full data.",
}


def in_words(roles: Collection[str]) -> str:
    return ", ".join(role.label for role in Role if role in roles)
