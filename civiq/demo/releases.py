"""Build the demo's second covenant, its approved groups and its first release, as staff would."""

from dataclasses import replace

from civiq.demo import jobs
from governance.covenant import services
from governance.covenant.terms import Terms
from governance.findings.candidates import candidates, pick
from governance.findings.drafts import Entry
from governance.findings.services import choose
from governance.releases import decisions
from governance.releases.models import Release
from governance.releases.proposals import Proposal
from governance.releases.tasks import propose
from studies import site_address
from studies.models import Study, User
from surveys.groups import approvals

UNDECIDED = "Men under 30"
LIMITS = (
    "A model wrote every item, and nobody from the community has reviewed them. A program made up "
    "every answer. This release shows how the platform works, and says nothing about anyone."
)
CONSTRAINTS = (
    "Never quote these figures as the views of real people. In a real study, an average still "
    "hides disagreement, and no score shows that a model may speak for a community."
)


def add_covenant(study: Study, staff: dict[str, User]) -> None:
    """Publish a second version of the covenant, so that it has a history."""
    first = Terms.of(study.covenants.latest())
    services.publish(
        study=study,
        terms=replace(first, agreement=first.agreement.replace("seven days", "three days")),
        changes="A leak must now be reported within three days. This change is simulated, "
        "and both versions are model-written.",
        by=staff["demo-governance"],
    )


def add_approvals(study: Study, staff: dict[str, User]) -> None:
    """Approve the named groups, but leave one for a visitor to decide."""
    for group in approvals.waiting(study):
        if group.name != UNDECIDED:
            seen, by = group.definition.digest, staff["demo-governance"]
            approvals.decide(group=group, approves=True, seen=seen, by=by)


def add_release(study: Study, staff: dict[str, User]) -> None:
    proposal = Proposal(
        run_id=study.weighting_runs.latest("number").pk,
        authors="The civiq demo",
        limits=LIMITS,
        constraints=CONSTRAINTS,
        sample_percent=40,
        site=site_address.site(),
    )
    jobs.run(propose(study=study, proposal=proposal, by=staff["demo-researcher"]))
    release = study.releases.get()
    choose(release=release, entries=_findings(release), by=staff["demo-researcher"])
    decisions.publish(release=release, by=staff["demo-governance"])


def _findings(release: Release) -> list[Entry]:
    """Pick findings on opinions that read well in both languages.

    An invented gap in knowledge would read as a slur on a front page, however marked.
    """
    usable = [
        each
        for each in candidates(release)
        if each.record["translations"] and not each.totals.correct
    ]
    return [Entry(each.key) for each in pick(usable)]
