"""Turn respondents and targets into margins and weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from weighting.calibration import kornat, level_mergers
from weighting.calibration.margins import Margin, level_codes, margin_of
from weighting.calibration.overlaps import reconciled
from weighting.calibration.weights import Contradiction, calibrate
from weighting.estimation.answers import Answers
from weighting.inputs.respondents import Respondents
from weighting.inputs.targets import Target
from weighting.run_options import Options


@dataclass(frozen=True)
class Fit:
    """Hold the margins and weights that a method found, with notes on how.

    `untrimmed` are the weights without the cap, or the same as `weights` if there is none.
    """

    method: str
    margins: list[Margin]
    weights: np.ndarray
    notes: list[str]
    untrimmed: np.ndarray

    def adjusted(self, answers: Answers) -> Answers:
        """Return the answers, with whatever the method adds to the weights item by item."""
        if self.method != "kornat":
            return answers
        first = self.margins[0]
        cells = first.codes[answers.respondent]
        adjustment = kornat.sampling_adjustment(answers.item, cells, first.kept)
        return replace(answers, adjustment=adjustment)

    def shares(self, answers: Answers) -> np.ndarray:
        return self.adjusted(answers).shares(self.weights)


def fit(respondents: Respondents, targets: Sequence[Target], options: Options) -> Fit:
    """Match the targets to the respondents, merge levels as asked, and calibrate the weights."""
    level_mergers.require_margins(options, targets)
    notes = []
    if options.method == "kornat" and respondents.base_column:
        if np.ptp(respondents.base):
            notes.append(f"KorNAT’s method ignores the base weights in {respondents.base_column}.")
        respondents = replace(respondents, base=np.ones(len(respondents.base)))
    matched = []
    for target in targets:
        codes = level_codes(target, respondents.table)
        merged, codes, mergers = level_mergers.merge(target, codes, options)
        matched.append((merged, codes))
        notes += mergers
    # A level without a target keeps its share of the sample once the named groups have theirs.
    # Otherwise it would pin the share of any group that is made of such levels.
    pairs = zip(matched, targets, strict=True)
    groups = [margin_of(*each, respondents) for each, target in pairs if target.is_group]
    start = calibrate(groups, respondents.base, Options()) if groups else respondents.base
    margins = [margin_of(*each, replace(respondents, base=start)) for each in matched]
    uncapped = replace(options, trim=None)
    try:
        untrimmed = calibrate(margins, respondents.base, uncapped)
    except Contradiction:
        if not (agreed := reconciled(margins)):
            raise
        margins, note = agreed
        notes.append(note)
        untrimmed = calibrate(margins, respondents.base, uncapped)
    weights = calibrate(margins, respondents.base, options) if options.trim else untrimmed
    return Fit(options.method, margins, weights, notes, untrimmed)
