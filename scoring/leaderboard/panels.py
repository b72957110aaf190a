from django.template.loader import render_to_string

from governance.front import sections
from governance.public import PublicRequest
from governance.releases.models import Release
from scoring import access
from scoring.leaderboard import overview, page_context, places, ranks
from scoring.leaderboard.wording import Words
from scoring.runs.models import Condition
from studies import navigation

navigation.add_tab("Leaderboard", "leaderboard", section="Scoring", rule=access.PUBLISH, order=82)


@sections.on_front_page
def on_front_page(request: PublicRequest, release: Release) -> sections.Section:
    return _section(request, _context(request, release))


@sections.in_report
def in_report(request: PublicRequest, release: Release) -> sections.Section | None:
    context = _context(request, release)
    return _section(request, context) if context.get("answers") else None


def _context(request: PublicRequest, release: Release) -> page_context.Context:
    """Return the verdict, and the highest models' rows under the leading score."""
    words, shown = Words(request.reader), places.board_release(release)
    context: page_context.Context = {"release": shown, "newest": shown != release and release}
    if columns := overview.columns(shown, ranks.measures(shown), Condition.PLAIN, most=1):
        context |= {
            "table": page_context.table(words, columns, most=page_context.MODELS_TOLD_OF),
            "answers": page_context.answers(words, shown, Condition.PLAIN, columns),
        }
    return context


def _section(request: PublicRequest, context: page_context.Context) -> sections.Section:
    html = render_to_string("scoring/leaderboard/section.html", context, request)
    return sections.Section(html, stylesheets=["standings.css"])
