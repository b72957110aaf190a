"""Put the survey's design and its fieldwork on the home page."""

from typing import Any

from django.urls import reverse

from items.home_page.progress import APPROVED
from studies import waiting
from studies.access import StaffRequest
from studies.home import cards, colleagues, roles, stages, steps
from studies.home.stages import Standing, State
from studies.models import Role
from surveys import access
from surveys.dashboard import strata, totals
from surveys.dashboard.models import Snapshot
from surveys.groups.models import NamedGroup, groups_of
from surveys.language import phrases, voice
from surveys.models import Consent, Level, Wave
from surveys.pace import surges
from surveys.setup import waves
from tabular.smallest_cell import SMALLEST_CELL


@waiting.once_a_request
def opened_waves(request: StaffRequest) -> list[Wave]:
    return list(request.study.waves.exclude(state=Wave.State.READY))


@waiting.once_a_request
def has_enough_people(request: StaffRequest) -> bool:
    """Tell whether as many have answered as the smallest figure needs, or did before deletion."""
    study = request.study
    enough = totals.answering(study).values("pk")[:SMALLEST_CELL].count() == SMALLEST_CELL
    return enough or study.is_forgetting


@stages.add(
    "Survey",
    "The lead records consent and ethics approval, and opens the survey. People answer on phones.",
    order=40,
    doors={"survey": "See the dashboard", "waves": "See the survey’s links"},
    pages=("survey", "waves"),
    figures_for=access.SEE_SURVEY,
)
def survey_stage(request: StaffRequest) -> Standing:
    study, opened = request.study, opened_waves(request)
    if study.is_forgotten:
        return Standing(State.DONE, note="Answers deleted")
    people = totals.answering(study)
    if not opened and not people.exists():
        return Standing(State.AHEAD)
    if study.closed_on or all(wave.state == Wave.State.CLOSED for wave in opened):
        state, note = State.DONE, ""
    else:
        state = State.UNDER_WAY
        note = "Open now" if any(wave.is_open for wave in opened) else "Not open now"
    if not access.SEE_SURVEY.admits(request.roles):
        return Standing(state)  # This spares a count that would not be shown.
    is_simulated = study.is_demo and study.respondents.filter(simulated=True).exists()
    return Standing(state, people.count(), "respondent", note, is_simulated)


# The steps

steps.add(
    "Add strata, with the population’s shares",
    why="A stratum is a demographic question, such as age. With the population’s shares, the "
    "answers can be weighted to stand for the whole community.",
    tab="strata",
    by=access.DESIGN,
    order=20,
    done=lambda request: Level.objects.filter(stratum__study=request.study, target__gt=0).exists(),
)
CONSENT = steps.add(
    "Write the consent text",
    why="Everyone reads and accepts it before their first question. No survey opens without it.",
    tab="consent",
    by=access.RECORD_ETHICS,
    order=21,
    done=lambda request: Consent.published(request.study).exists(),
)
ETHICS = steps.add(
    "Record the ethics board’s approval",
    why="Give the board’s name, its reference and the dates. No survey opens without them.",
    tab="consent",
    by=access.RECORD_ETHICS,
    order=22,
    done=lambda request: request.study.ethics_approvals.exists(),
)
steps.add(
    "Translate the survey’s buttons and notices",
    why="They are not built in for the study’s language, so people would see them in English.",
    tab="survey-languages",
    by=access.TRANSLATE,
    order=23,
    done=lambda request: all(
        line.is_translated
        for line in phrases.lines(request.study, request.study.language)[phrases.Part.PAGES]
    ),
    applies=lambda study: waiting.until_closed(study) and not voice.built_in(study.language),
)
OPENED = steps.add(
    "Open the survey",
    why="All that it needs is in place. Preview it first, since people can join once it is open.",
    tab="waves",
    by=access.OPEN_SURVEY,
    order=30,
    done=lambda request: bool(opened_waves(request)),
    after=(APPROVED, CONSENT, ETHICS),
)
ANSWERED = steps.add(
    "Bring people to the survey",
    why=f"Share its link, or print its poster. No figure rests on under {SMALLEST_CELL} people.",
    tab="waves",
    by=access.MANAGE_LINKS,
    order=31,
    done=has_enough_people,
    after=(OPENED,),
)


# What waits on a person


@waiting.add(
    "Look at a surge of people on a link",
    "Look at {count} surges of people on links",
    why="Unusually many joined in one day, or answered faster than anyone could read. If they are "
    "not the community’s own, the link can be paused and its answers left out.",
    tab="survey",
    rule=access.SEE_SURVEY,
    order=2,
    page=lambda request, _: reverse("survey", args=[request.study.slug], fragment="surges"),
)
def recent_surges(request: StaffRequest) -> int:
    return sum(surge.is_news for surge in surges.of(request.study))


@waiting.add(
    "Renew the ethics approval",
    why=f"It has run out, or will within {waves.RENEWAL_NOTICE.days} days. "
    "The survey takes no answers after its last day.",
    tab="consent",
    rule=access.RECORD_ETHICS,
    order=3,
)
def lapsing_approval(request: StaffRequest) -> int:
    standing = waves.standing(request.study)
    if not (standing.has_lapsed or standing.lapses_soon):
        return 0
    return int(request.study.waves.exclude(state=Wave.State.CLOSED).exists())


@waiting.add(
    "Decide on 1 named group",
    "Decide on {count} named groups",
    why="A release shows a group, such as women over 60, only once you have approved it.",
    tab="group-decisions",
    rule=access.APPROVE_GROUPS,
    order=steps.FIRST_ORDER + 55,
    applies=waiting.until_answers_are_deleted,
)
def undecided_groups(request: StaffRequest) -> int:
    return sum(each.standing == NamedGroup.Decision.WAITING for each in groups_of(request.study))


@colleagues.add(
    "1 named group to decide on",
    "{count} named groups to decide on",
    by=access.APPROVE_GROUPS,
    seen_by=access.DESIGN,
    applies=waiting.until_answers_are_deleted,
)
def groups_for_governance(request: StaffRequest) -> int:
    return 0 if access.APPROVE_GROUPS.admits(request.roles) else undecided_groups(request)


# What else is worth doing

roles.suggest("Print a poster, or share a link", "waves", Role.FIELD, order=21)
roles.suggest("Add an event", "event-add", Role.FIELD, order=22)
roles.suggest(
    "See how the fieldwork is going",
    "survey",
    Role.LEAD,
    Role.FIELD,
    Role.RESEARCHER,
    order=23,
    when=OPENED.is_done,
)
roles.suggest(
    "Work out how many people are needed", "planner", Role.RESEARCHER, Role.LEAD, order=40
)
roles.suggest("Check the population’s shares", "strata", Role.RESEARCHER, order=41)
roles.suggest("Read the consent text", "consent", Role.GOVERNANCE, Role.FIELD, order=42)


@cards.add("surveys/home/recruit.html", rule=access.SEE_STRATA, order=30)
def whom_to_recruit(request: StaffRequest) -> dict[str, Any]:
    study = request.study
    snapshot = None if study.closed_on else Snapshot.objects.filter(study=study).first()
    if snapshot is None:
        return {}
    short = strata.to_recruit(strata.tables(study, snapshot))
    return {"recruit": short[:3], "is_simulated": snapshot.has_simulated}
