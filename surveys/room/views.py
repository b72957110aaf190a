"""Serve the screen that an event projects."""

from django.http import Http404, HttpRequest, HttpResponse

from coins.wallets import rewards_on_offer
from studies.access import outside_studies
from studies.qr import qr_code
from studies.site_address import site_of
from surveys.language import voice
from surveys.respondent import pages
from surveys.respondent.visit import visit_of
from surveys.room.progress import KEPT_SECONDS, progress_at


@outside_studies
def screen(request: HttpRequest, link: str) -> HttpResponse:
    """Show the room's progress, its rewards and the way in.

    It holds only what every respondent there sees, so nobody need leave a laptop signed in.
    """
    visit, _ = visit_of(request, link)
    study, event = visit.study, visit.link.event
    if event is None:
        raise Http404
    others = [code for code in voice.offered(study) if code != visit.language]
    context = {
        "language": visit.language,
        "voice": visit.voice,
        "say": visit.voice.say,
        "other_voices": [voice.voice_of(study, code) for code in others],
        "study": study,
        "event": event,
        "room": progress_at(event.pk),
        "rewards": rewards_on_offer(study, event.pk),
        "seconds": KEPT_SECONDS,
    }
    if visit.link.is_open and not visit.link.is_shared:
        address = site_of(request) + visit.link.get_absolute_url()
        context["address"] = address.partition("://")[2].rstrip("/")
        context["qr"] = qr_code(address, label=visit.voice.say["screen_scan"])
    return HttpResponse(pages.render(request, "surveys/room/screen.html", context))
