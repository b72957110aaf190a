"""Show anyone a study's front page, and the community report of a release."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from governance.findings.approved import shown
from governance.front import fieldwork, sections, stories
from governance.public import PublicRequest, public_page
from governance.releases import visibility
from governance.releases.about import about
from governance.releases.models import Release
from governance.sample import addresses, reading
from studies.qr import qr_code
from studies.site_address import is_loopback, site_of

# The questions that stand in for findings, the topics that are linked, and those in the report.
FIRST_LOOK, LINKED_TOPICS, REPORTED_TOPICS = 4, 12, 6


@public_page
def front_page(request: PublicRequest) -> HttpResponse:
    """Tell the story of the newest release that stands."""
    release, reader = visibility.published(request.benchmark).first(), request.reader
    if release is None:
        return visibility.none_yet(request, "findings")
    context = _context(request, release, sections.of_front_page(request, release))
    topics = Counter(each.topic for each in reading.index(release).entries.values() if each.topic)
    context |= {
        "stories": context["findings"] or stories.of_topics(release, reader, FIRST_LOOK),
        "topics": [
            (topic, reader.keep(addresses.sample(release, topic)))
            for topic, _ in topics.most_common(LINKED_TOPICS)
        ],
        "withdrawn": visibility.issued(request.benchmark).filter(version__gt=release.version),
    }
    return render(request, "governance/front/front.html", context)


@visibility.release_page("findings")
def report(request: PublicRequest, release: Release) -> HttpResponse:
    """Lay a release out as a few sheets to print."""
    reader, site = request.reader, site_of(request)
    context = _context(request, release, sections.of_report(request, release))
    told = [story.shown.finding.item_id for story in context["findings"]]
    margins = [
        (each["name"], [(label, row, fieldwork.is_short(row)) for label, row in each["rows"]])
        for each in context["about"]["tables"]
        if any(row.sample is not None for _, row in each["rows"])
    ]
    address = site + reader.url("benchmark", request.benchmark.slug)
    context |= {
        "topics": stories.of_topics(release, reader, REPORTED_TOPICS, without=told),
        "margins": margins,
        "has_short": any(is_short for _, rows in margins for *_, is_short in rows),
        "covenant": request.benchmark.covenants.latest(),
        "address": address,
        "qr": qr_code(address, label=reader.say("front.code", address=address)),
        "is_local": is_loopback(site),
    }
    return render(request, "governance/front/report.html", context)


def _context(
    request: PublicRequest, release: Release, parts: Sequence[sections.Section]
) -> dict[str, Any]:
    """Gather what both pages say."""
    card, reader = release.card, request.reader
    findings = [stories.of_finding(release, f, reader) for f in shown(release, reader.language)]
    who, worded = fieldwork.who_and_when(card, reader), about(card, reader)
    margin = worded["bound"]
    # A preview travels without its page, so it carries the margin and the mark of simulation.
    preview = [reader.say("front.simulated") if card["simulated"] else "", who]
    if findings and (first := findings[0].shown):
        preview += [first.sentence, first.figure]
    return {
        "section": "findings",
        "release": release,
        "card": card,
        "who": who,
        "about": worded,
        "findings": findings,
        "margin": margin,
        "ends": {"low": max(50 - margin, 0) / 100, "high": min(50 + margin, 100) / 100},
        "weighted_by": reader.listed(each["name"] for each in worded["tables"]),
        "parts": parts,
        "stylesheets": list(dict.fromkeys(name for part in parts for name in part.stylesheets)),
        "site": site_of(request),
        "description": " ".join(filter(None, preview)),
    }
