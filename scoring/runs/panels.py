from governance.sample import item_parts
from llms.approvals import APPROVE
from scoring import access
from scoring.leaderboard import item_answers
from studies import navigation

item_parts.part(item_answers.section)

navigation.add_tab(
    "Endpoint approvals", "endpoint-approvals", section="Scoring", rule=APPROVE, order=85
)
navigation.add_tab("Runs", "scoring", section="Scoring", rule=access.SEE_RUNS, order=80)
navigation.add_tab("Score a model", "scoring-new", section="Scoring", rule=access.SCORE, order=81)
navigation.add_tab(
    "Score thresholds",
    "scoring-thresholds",
    section="Scoring",
    rule=access.SET_THRESHOLDS,
    order=83,
)
