"""Who may do what in scoring. A run's files quote controlled items, so few may see them."""

from studies.access import rule
from studies.models import Role

SCORE = rule("score a model", Role.RESEARCHER)
SEE_RUNS = rule("see scoring runs", Role.RESEARCHER, Role.GOVERNANCE)
PUBLISH = rule("choose what the leaderboard shows", Role.RESEARCHER, Role.GOVERNANCE)
SET_THRESHOLDS = rule("set the thresholds", Role.RESEARCHER, Role.LEAD)
