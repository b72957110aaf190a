"""Say in a few lines what a probe found, for the terminal."""

from collections.abc import Iterator
from textwrap import fill

from scoring.probe.report.findings import findings_of
from scoring.probe.results import NotPossible, Results
from tabular.plurals import counted

_WIDTH = 100


def summary(results: Results) -> str:
    """Return each checkpoint's findings, and then the notes. The report has the figures."""
    return "\n".join(map(_wrapped, _lines(results))).rstrip()


def _lines(results: Results) -> Iterator[str]:
    for checkpoint in results.checkpoints:
        dilemmas, blocks = counted(results.dilemmas, "dilemma"), checkpoint.layers - 1
        yield f"{checkpoint.name} ({counted(blocks, 'block')}), on {dilemmas} of {results.dataset}"
        unpatched = (axis.patching for axis in checkpoint.axes)
        reasons = {each.not_possible: 0 for each in unpatched if isinstance(each, NotPossible)}
        for finding in findings_of(checkpoint, results):
            yield f"  {finding.verdict:<12}{finding.title}"
            if finding.section == "patching":
                yield from (f"  {'':<12}{reason}" for reason in reasons)
        yield ""
    if results.simulated:
        yield "Note: The community’s answers are simulated."
    if results.modelled:
        yield "Note: Some of the community’s shares are modelled."
    for note in results.notes:
        yield f"Note: {note}"


def _wrapped(line: str) -> str:
    """Wrap a line, in which a dataset's labels must not be able to steer the terminal."""
    printable = "".join(letter if letter.isprintable() else " " for letter in line)
    indent = " " * (14 if line.startswith(" ") else 6)
    return fill(printable, _WIDTH, subsequent_indent=indent, break_on_hyphens=False)
