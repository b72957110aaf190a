"""Score a model's texts against people's: overall, by subgroup, and code by code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from scoring.kinds.open_text import limits
from scoring.kinds.open_text.bootstrap import Score, gaps_of, score_of
from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.deduction import FEWEST_FOR_ORDER, Deduction
from scoring.kinds.open_text.descriptions import Described, Progress, silent
from scoring.kinds.open_text.faults import Fault
from scoring.kinds.open_text.voices import People, Sample, Voice, Weights, people_of, voice_of
from scoring.stats.intervals import Estimate
from tabular.plurals import counted
from tabular.smallest_cell import SMALLEST_CELL

_POOR_FIT = 0.75  # of the people's


@dataclass(frozen=True)
class Group:
    variable: str
    level: str
    writers: int
    score: Score


@dataclass(frozen=True)
class Share:
    code: int  # from 1
    name: str
    human: float
    model: float
    gap: Estimate  # model less people; its `sign` is 1 if overstated, and -1 if understated


@dataclass(frozen=True)
class Alignment:
    """An alignment says how near a model's texts are to people's.

    It holds nothing of any one text, so it may be stored.
    """

    score: Score  # DOVE's, less any deduction
    dove: Estimate
    halves: Estimate  # the mean and the middle 95% over random splits of the people
    groups: list[Group]
    small_groups: int  # left out, and not named, since a rare level can point to a person
    codes: list[Share]
    human: Sample
    model: Sample
    in_codebook: bool = False  # whether the model's texts are known to have helped to build it
    deduction: Deduction | None = None

    def less(self, deduction: Deduction) -> "Alignment":
        """Return the alignment with a deduction taken from its score and from each group's."""
        groups = [replace(each, score=deduction.taken_from(each.score)) for each in self.groups]
        score = deduction.taken_from(self.score)
        return replace(self, score=score, groups=groups, deduction=deduction)

    def as_dict(self) -> dict[str, Any]:
        whole = asdict(self)
        del whole["in_codebook"]
        if self.deduction:
            del whole["deduction"]["draws"]
            whole["deduction"]["points"] = self.deduction.points
        for part in (whole, *whole["groups"]):
            score = part["score"]
            del score["draws"]
            part.update(score=score.pop("value"), **score)
        return whole

    def warnings(self) -> Iterator[str]:
        for whose, sample in (("people’s", self.human), ("model’s", self.model)):
            if sample.left_out:
                yield (
                    f"Left out {sample.left_out:,} of the {whose} texts: blank, excluded, of weight"
                    " 0, or with no value found."
                )
        if min(self.human.texts, self.model.texts) < limits.ENOUGH_TEXTS:
            yield (
                f"With under {limits.ENOUGH_TEXTS} texts a side, chance alone lowers the open-text"
                " score; read it with its interval."
            )
        if self.small_groups:
            yield (
                f"Left out {counted(self.small_groups, 'subgroup')} of under"
                f" {SMALLEST_CELL} writers."
            )
        if self.model.fit < _POOR_FIT * self.human.fit:
            advice = "" if self.in_codebook else "; build a codebook that includes them"
            yield (
                "The model’s texts lie far from every code, so DOVE’s score may flatter"
                f" it{advice}."
            )
        unchecked = self.deduction.unchecked if self.deduction else []
        if Fault.COPIED in unchecked:
            yield "The model’s texts were not compared with people’s own, so copies cost nothing."
        if Fault.SHUFFLED in unchecked:
            yield (
                f"It takes {FEWEST_FOR_ORDER} different texts to learn the order of words, so"
                " shuffled words cost nothing here."
            )


def align(
    codebook: Codebook,
    human: Described,
    model: Described,
    *,
    weights: Weights = None,
    model_weights: Weights = None,
    groups: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Alignment:
    """Return DOVE's score of a model's texts against people's, in all and by subgroup.

    `groups` gives, for each variable, the level of each human text, or "" where it has none.
    """
    people = people_of(codebook, human, weights, groups or {}, seed)
    return compare(codebook, people, voice_of(codebook, model, model_weights, seed + 1), progress)


def compare(
    codebook: Codebook, people: People, model: Voice, progress: Progress = silent
) -> Alignment:
    a, b, steps = people.everyone.draws, model.draws, len(people.groups) + 1
    progress("Scoring", 0, steps)
    score = score_of(a, b, codebook.costs)
    groups: list[Group] = []
    for (variable, level), own in people.groups.items():
        progress("Scoring", len(groups) + 1, steps)
        found = score_of(own.draws, b, codebook.costs)
        groups.append(Group(variable, level, own.sample.writers, found))
    progress("Scoring", steps, steps)
    shares = zip(codebook.names, a[0].tolist(), b[0].tolist(), gaps_of(a, b), strict=True)
    return Alignment(
        score=score,
        dove=Estimate(score.value, score.low, score.high),
        halves=people.halves,
        groups=groups,
        small_groups=people.small_groups,
        codes=[Share(number, *share) for number, share in enumerate(shares, 1)],
        human=people.everyone.sample,
        model=model.sample,
    )
