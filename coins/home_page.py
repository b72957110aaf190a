"""Put the desk and its stock on the home page."""

from django.db.models import F, Q, QuerySet
from django.urls import reverse

from coins import access, rules
from coins.models import Scheme, Stock
from studies import waiting
from studies.access import StaffRequest
from studies.home import roles
from studies.models import Role

LOW_STOCK = 5


@waiting.once_a_request
def state(request: StaffRequest) -> str:
    return rules.scheme_of(request.study).state


@waiting.add(
    "Restock 1 reward",
    "Restock {count} rewards",
    why=f"A desk has fewer than {LOW_STOCK} left.",
    tab="coin-rules",
    rule=access.SET_RULES,
    order=40,
    page=lambda request, found: reverse(
        "venue", args=[request.study.slug, found.earliest("pk").venue_id]
    ),
    applies=waiting.always,
)
def low_stock(request: StaffRequest) -> QuerySet[Stock]:
    """Find the rewards that are running out, except at events that are over."""
    study = request.study
    return Stock.objects.filter(
        ~Q(venue__event__held_on__lt=study.today()),
        venue__study=study,
        venue__study__in=Scheme.objects.filter(state=Scheme.State.RUNNING).values("study"),
        handed__gt=0,
        supplied__lt=F("handed") + LOW_STOCK,
    )


roles.suggest(
    "Go to the desk, to hand out rewards",
    "desk",
    Role.FIELD,
    order=20,
    applies=waiting.always,
    when=lambda request: state(request) == Scheme.State.RUNNING,
)
roles.suggest(
    "Set up rewards for respondents",
    "coin-rules",
    Role.LEAD,
    order=45,
    when=lambda request: state(request) == Scheme.State.DRAFT,
)
roles.suggest(
    "See what has been paid in rewards",
    "books",
    Role.LEAD,
    Role.GOVERNANCE,
    order=80,
    applies=waiting.always,
    when=lambda request: state(request) != Scheme.State.DRAFT,
)
