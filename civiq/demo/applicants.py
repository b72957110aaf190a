"""Add fictional applicants, one in each state, and reports of misuse, all model-written."""

from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from civiq.demo.accounts import APPLICANT
from governance.applications import submissions, votes
from governance.applications.models import Submission
from governance.applications.signatures import Assent
from governance.grants import downloads, services
from governance.grants.models import Grant
from governance.register import misuse
from governance.releases.models import Release
from studies.models import Study, User

MARK = "(Fictional, model-written.)"
PROJECTS = {
    "A": ("Auditing a tutoring chatbot", "score a homework chatbot before schools adopt it"),
    "B": ("Comparing open models", "compare ten open models on the community’s knowledge"),
    "C": ("Checking a library assistant", "test whether a library’s assistant knows local history"),
    "D": ("Tuning a writing aid", "measure whether fine-tuning brings a writing aid closer"),
    "E": ("Ranking rental applications", "calibrate a model that ranks would-be tenants"),
    "F": ("A course on evaluation", "teach students how benchmarks are weighted"),
    "G": ("Testing a health helpline", "check a helpline’s model for dismissive answers"),
}
SAFEGUARDS = "The files stay on one encrypted machine, and only I can reach them."


def add_applicants(study: Study, staff: dict[str, User]) -> None:
    first, second = staff["demo-governance"], staff["demo-governance-2"]
    release = study.releases.filter(status=Release.Status.PUBLISHED).latest("version")

    def decide(letter: str, reason: str, *, approves: bool = True) -> Submission:
        submission = _submit(release, letter)
        for voter in (first, second):
            votes.vote(
                submission=submission, approves=approves, reason=f"{reason} {MARK}", by=voter
            )
        return submission

    def grant(letter: str) -> Grant:
        approved = decide(letter, "The use is within the covenant, and the safeguards suffice.")
        held = Grant.objects.get(submission=approved)
        downloads.attempt(release=release, name="dataset.jsonl", by=held.holder)
        return held

    revoked, late, live = grant("F"), grant("B"), grant("A")
    services.report(grant=live, work=f"Scored two versions of the chatbot. {MARK}", by=live.holder)

    today = timezone.localdate()
    late.report_due_on = today - timedelta(days=3)
    late.save()
    downloads.attempt(release=release, name="dataset.parquet", by=late.holder)

    leak = misuse.report(
        study=study, grant=revoked, text=f"The full data is on a course’s open website. {MARK}"
    )
    services.revoke(grant=revoked, reason=f"The files were posted in public. {MARK}", by=first)
    done = f"Confirmed it, had the files taken down, and revoked the grant. {MARK}"
    misuse.act(report=leak, text=done, closes=True, by=first)
    misuse.report(study=study, text=f"An advert says that a hiring tool uses this data. {MARK}")

    decide("E", "The covenant forbids tenant screening.", approves=False)
    ask = f"Say who can reach the files, and when you will delete them. {MARK}"
    votes.send_back(submission=_submit(release, "D"), reason=ask, by=first)
    votes.send_back(submission=_submit(release, "C", "The files stay safe."), reason=ask, by=first)
    revised = _submit(release, "C", f"{SAFEGUARDS} I delete them when the grant ends.")
    votes.vote(
        submission=revised, approves=True, reason=f"The safeguards now suffice. {MARK}", by=second
    )
    _submit(release, "G")


def _submit(release: Release, letter: str, safeguards: str = SAFEGUARDS) -> Submission:
    username = APPLICANT if letter == "A" else f"{APPLICANT}-{letter.lower()}"
    # They have no password. No mail can reach .invalid (RFC 2606).
    user = User.objects.filter(username=username).first() or User.objects.create_user(
        username, f"{username}@example.invalid"
    )
    title, aim = PROJECTS[letter]
    parts = {
        "title": f"{title} (fictional)",
        "affiliation": "No real organisation",
        "summary": f"We want to {aim}. {MARK}",
        "intended_use": f"We will {aim}, and publish scores but no items. {MARK}",
        "safeguards": f"{safeguards} {MARK}",
        "community_benefit": f"The study gets our results first, in plain words. {MARK}",
    }
    covenant = release.study.covenants.latest()
    application = submissions.submit(
        statement=submissions.Statement(parts, [release]),
        assent=Assent(covenant, covenant.forbidden_uses, f"Fictional applicant {letter}"),
        nonce=uuid4(),
        by=user,
    )
    return application.submissions.latest("pk")
