"""What this package shows on a study's home page."""

from llms.approvals import APPROVE
from scoring import access
from studies.home import registry

registry.add_step(
    "Score a model, and publish its run",
    "scoring",
    rule=access.SEE_RUNS,
    order=70,
    done=lambda study: study.scoring_runs.filter(is_published=True).exists(),
    who="A researcher",
)


registry.add_step(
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
