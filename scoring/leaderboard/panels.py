from django.http import HttpRequest
from django.template.loader import render_to_string

from governance.releases import page_context
from governance.releases.models import Release
from scoring import access
from scoring.leaderboard import ranks
from scoring.runs.models import Condition
from studies import navigation

LEADERS = 3

navigation.add_tab("Leaderboard", "leaderboard", section="Scoring", rule=access.PUBLISH, order=82)


@page_context.section
def leaders(request: HttpRequest, release: Release) -> str:
    measure = next(iter(ranks.measures(release)), None)
    ranked = ranks.entries(release, measure.name, Condition.PLAIN)[0] if measure else []
    ranked = [entry for entry in ranked if entry.rank]
    context = {"release": release, "measure": measure, "ranked": ranked[:LEADERS]}
    return render_to_string("scoring/leaderboard/section.html", context, request)
