"""Write the results of `civiq probe` as one HTML file, which needs no script and no network."""

from scoring.probe.report import alignment, community, directions, patching, probes
from scoring.probe.report.cards import axis_title
from scoring.probe.report.findings import findings_of
from scoring.probe.report.omissions import omissions
from scoring.probe.report.scales import SHARES
from scoring.probe.results import Results
from weighting.report.standalone import environment


def render(results: Results) -> str:
    """Return the report on all the checkpoints of a run. It quotes no item."""
    template = environment("scoring.probe.report").get_template("probe.html")
    return template.render(
        results=results,
        names=[checkpoint.name for checkpoint in results.checkpoints],
        axis_title=axis_title,
        marks=community.marks([results]),
        findings=[findings_of(checkpoint, results) for checkpoint in results.checkpoints],
        cards={
            "probes": probes.cards(results),
            "directions": directions.cards(results),
            "patching": patching.cards(results),
            "community": community.cards(results),
            "alignment": alignment.cards(results),
        },
        omissions=omissions(results),
        share_ticks=SHARES.ticks,
    )
