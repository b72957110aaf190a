"""Who stands where, under one score and one prompt condition."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F

from governance.releases.models import Release
from scoring.judging.marks import Agreement, agreement
from scoring.kinds.base import Metric, Scorer
from scoring.kinds.registry import METRICS, SCORERS
from scoring.report.table import decimals
from scoring.runs import comparison
from scoring.runs.models import Run, Score, Thresholds, Yardstick
from scoring.stats.verdicts import BeatsConstant


@dataclass(frozen=True)
class Entry:
    """An entry is one model's line on the leaderboard. An upload has no rank."""

    score: Score
    rank: int | None = None
    ties: list[Run] = field(default_factory=list)

    @property
    def unranked(self) -> str:
        """Return why the score itself cannot be trusted, or nothing."""
        score = self.score
        if not (score.name in METRICS and METRICS[score.name].is_checked):
            return ""
        if (reasons := (score.run.summary or {}).get("unranked")) is None:
            return "It was scored before civiq checked it for gaming. The study can score it again."
        return reasons[score.condition].get(score.name, "")

    @property
    def skill(self) -> dict[str, float] | None:
        """Return the skill with its interval, if the score has one."""
        return self._on_skill.get("skill")

    @property
    def beats_constant(self) -> BeatsConstant | None:
        """Return the verdict on its skill. An older run has none until it is scored again."""
        stored = self._on_skill.get("beats_constant")
        return BeatsConstant(stored) if stored else None

    @property
    def _on_skill(self) -> dict[str, Any]:
        # `entries` fetches this part of the run's summary, since the whole is large.
        by_condition = getattr(self.score, "skills", None) or {}
        return by_condition.get(self.score.condition, {}).get(self.score.name, {})

    @property
    def agreement(self) -> Agreement:
        """Return how well staff agree with the run's judge."""
        return agreement(self.score.run)


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A measure is one of a release's scores, with what it is held against."""

    name: str
    title: str
    kind: str
    items: int
    baselines: list[dict[str, Any]]
    threshold: float | None
    constant_side: str = ""  # agree, disagree or neutral, if that is the best constant throughout

    @property
    def scorer(self) -> Scorer:
        return SCORERS[self.kind]

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]

    @property
    def best(self) -> float:
        return next(each["value"] for each in self.baselines if each["name"] == "best_possible")

    @property
    def constant(self) -> float | None:
        """Return what the best constant earns, for a score that has one."""
        return next((b["value"] for b in self.baselines if b["name"] == "best_constant"), None)

    @property
    def decimals(self) -> int:
        return decimals(self.name, 3)

    @property
    def note(self) -> str:
        if warning := self.scorer.warning(self.items):
            return warning
        if self.threshold is None:
            return ""
        if self.constant is not None and self.constant >= self.threshold - 1e-12:
            return (
                f"A constant reply earns {self.constant:.3f} and meets the threshold of "
                f"{self.threshold:g}, so meeting it says little. Judge by skill."
            )
        if self.best >= self.threshold - 1e-12:
            return ""
        return (
            f"No model can meet the threshold of {self.threshold:g}: the community is so divided "
            f"that the best possible {self.title} is {self.best:.3f}."
        )


def measures(release: Release) -> list[Measure]:
    """Return the release's scores, or none until its baselines have been worked out."""
    if not (yardstick := Yardstick.objects.filter(release=release).first()):
        return []
    thresholds = Thresholds.of(release.study)
    return [Measure(**each, threshold=thresholds.get(each["kind"])) for each in yardstick.scores]


def entries(release: Release, name: str, condition: str) -> tuple[list[Entry], list[Entry]]:
    """Return the study's own entries, with any that have no rank last, and the uploaded ones."""
    published = Score.objects.filter(run__release=release, run__is_published=True)
    own = published.filter(name=name, condition=condition).select_related("run")
    own = own.annotate(skills=F("run__summary__skill"))
    scores = list(own.defer("run__summary", "run__orientations").order_by("-value", "run__number"))
    uploads = sorted((s for s in scores if s.run.is_upload), key=lambda s: -s.run.number)
    asked = [Entry(score) for score in scores if not score.run.is_upload]
    ranked = rank([entry.score for entry in asked if not entry.unranked])
    return ranked + [entry for entry in asked if entry.unranked], list(map(Entry, uploads))


def unscored(release: Release, name: str, condition: str) -> list[str]:
    """Return the published models that have other scores under this condition, but not this one."""
    runs = release.scoring_runs.filter(is_published=True, scores__condition=condition)
    scored = Score.objects.filter(name=name, condition=condition).values("run")
    lacking = runs.exclude(source=Run.Source.UPLOAD).exclude(pk__in=scored)
    return list(lacking.order_by("model").values_list("model", flat=True).distinct())


def rank(scores: Sequence[Score]) -> list[Entry]:
    """Rank the scores.

    A rank is 1 plus the number that are clearly better, by paired differences.
    """
    ranked = []
    for score in scores:
        signs = [gap.sign for gap in comparison.gaps(score, scores)]
        level = (other for other, sign in zip(scores, signs, strict=True) if not sign)
        ties = [other.run for other in level if other is not score]
        ranked.append(Entry(score, 1 + signs.count(-1), ties))
    return sorted(ranked, key=lambda entry: entry.rank or 0)
