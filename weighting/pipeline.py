"""From the respondents, targets, responses and items files to a `Weighing`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tabular.table import Table
from weighting.calibration import calibrate
from weighting.cautions import cautions
from weighting.estimates import estimate
from weighting.inputs import Inputs, read_inputs
from weighting.margins import Margin, indicators_of, match_margin
from weighting.overlap import without_implied
from weighting.respondents import Respondents, parse_respondents
from weighting.responses import parse_responses
from weighting.targets import parse_targets
from weighting.weighing import Weighing


@dataclass(frozen=True)
class Options:
    """By default every variable in the targets is a margin, and `base_weight` is the base."""

    margins: Sequence[str] | None = None
    base_weight: str | None = None


def weigh_files(inputs: Inputs, options: Options) -> Weighing:
    tables = read_inputs(inputs)
    respondents, table = parse_respondents(tables.respondents, options.base_weight), tables.targets
    margins, warnings = _margins(table, respondents, options)
    weights = calibrate(margins, respondents.base)
    responses = estimates = None
    if tables.responses:
        variables = {part for name in table.column("variable") for part in name.split(":")}
        responses = parse_responses(
            tables.responses,
            respondents,
            tables.items,
            {*variables, respondents.base_column or "base_weight", "simulated"},
        )
        estimates = estimate(responses.answers, indicators_of(margins), respondents.base, weights)
        warnings += responses.warnings
    sources = inputs.paths
    weighing = Weighing(sources, respondents, margins, weights, responses, estimates, warnings)
    return replace(weighing, warnings=[*tables.notes, *warnings] + cautions(weighing))


def _margins(
    table: Table, respondents: Respondents, options: Options
) -> tuple[list[Margin], list[str]]:
    targets, warnings = parse_targets(table, options.margins, len(respondents.base))
    targets, dropped = without_implied(targets)
    return [match_margin(target, respondents) for target in targets], warnings + dropped
