from llms.approvals import APPROVE
from scoring import access
from studies import navigation

navigation.add_tab("Endpoints", "endpoint-approvals", section="Governance", rule=APPROVE, order=73)
navigation.add_tab("Runs", "scoring", section="Scoring", rule=access.SEE_RUNS, order=80)
navigation.add_tab("Score a model", "scoring-new", section="Scoring", rule=access.SCORE, order=81)
navigation.add_tab(
    "Thresholds", "scoring-thresholds", section="Scoring", rule=access.SET_THRESHOLDS, order=83
)

navigation.add_step(
    "Add a model’s endpoint, and approve it",
    "endpoint-approvals",
    rule=APPROVE,
    order=65,
    # A study whose only runs are uploads needs none.
    done=lambda study: (
        study.endpoint_approvals.exists() or study.scoring_runs.filter(is_published=True).exists()
    ),
    who="An administrator, then governance",
)
