"""Every kind's scorer, and what follows from them.

Each module or package beside this one, but `base`, declares a scorer as `SCORER`.
"""

from items.kind_modules import declared_in
from items.kinds import KINDS
from scoring.kinds import value
from scoring.kinds.base import ChoiceScorer, Scorer

SCORERS: dict[str, Scorer] = {
    scorer.kind: scorer
    for scorer in sorted(declared_in("scoring.kinds", "SCORER"), key=lambda s: KINDS[s.kind].order)
}
METRICS = {metric.name: metric for scorer in SCORERS.values() for metric in scorer.metrics}
THRESHOLDS = {kind: scorer.threshold for kind, scorer in SCORERS.items() if scorer.threshold}
DEFAULT_THRESHOLDS = {kind: threshold.default for kind, threshold in THRESHOLDS.items()}

# The kinds that are scored by one choice, and their scores' titles.
CHOICES = {kind: scorer for kind, scorer in SCORERS.items() if isinstance(scorer, ChoiceScorer)}
CHOICE_SCORES = {each.name: each.title for scorer in CHOICES.values() for each in scorer.metrics}
CHOICES_IN_WORDS = " and ".join(", ".join(CHOICES).rsplit(", ", 1))
# The score by which a model is said to speak for a subgroup.
SUBGROUP_SCORE = value.SCORER.main_score
