"""Sum up the ratings of a sample: the agreement, each editor's habits and the disputes."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from items.oversight.kappa import Agreement, band, fleiss_kappa
from items.oversight.models import Pick, Rating, Sample
from studies.models import User

MOST_DISPUTED = 15

Verdict = Rating.Verdict


@dataclass(frozen=True)
class Split:
    pick: Pick
    sides: list[tuple[str, list[User]]]  # each verdict that was given, and who gave it


@dataclass(frozen=True)
class Results:
    items: int  # that every editor has rated; nothing else counts
    agreement: Agreement
    habits: list[tuple[User, list[int]]]  # how often each editor gave each verdict
    split_count: int
    splits: list[Split]

    @property
    def reading(self) -> str:
        """Say in words what the agreement means, and what to do about it."""
        kappa, interval = self.agreement.kappa, self.agreement.interval
        if kappa is None:
            return (
                "Kappa is undefined: every rating is the same, so agreement cannot be told from"
                " chance. Draw a sample of more varied items."
            )
        said = f"Agreement is {band(kappa)}."
        if interval is None:
            said += " The ratings are too few or too alike to say how sure that is."
        elif (low := band(interval[0])) != (high := band(interval[1])):
            said += f" With this many items, it could be anything from {low} to {high}."
        if round(kappa, 2) > 0.6:
            return said
        if self.agreement.expected > 0.7:
            return f"{said} Most ratings are of one kind, which keeps kappa low."
        return f"{said} Go through the items below with the editors, then draw a new sample."


def results_of(sample: Sample) -> Results | None:
    """Sum up a sample's ratings, or return None until every editor has rated some one item."""
    editors = sample.editors.order_by("username").in_bulk()
    ratings = Rating.objects.filter(pick__sample=sample, editor__in=editors).order_by("pick")
    given: dict[int, dict[User, str]] = defaultdict(dict)
    for pick, editor, verdict in ratings.values_list("pick", "editor", "verdict"):
        given[pick][editors[editor]] = verdict
    whole = {pick: said for pick, said in given.items() if len(said) == len(editors)}
    if not whole:
        return None
    counts = {pick: _counts(Counter(said.values())) for pick, said in whole.items()}
    split = [pick for pick in whole if max(counts[pick]) < len(editors)]
    split.sort(key=lambda pick: _discord(counts[pick]), reverse=True)
    picks = sample.picks.select_related("revision__item").in_bulk(split[:MOST_DISPUTED])
    return Results(
        items=len(whole),
        agreement=fleiss_kappa(list(counts.values()), seed=sample.seed),
        habits=[
            (editor, _counts(Counter(said[editor] for said in whole.values())))
            for editor in editors.values()
        ],
        split_count=len(split),
        splits=[Split(picks[pick], _sides(whole[pick])) for pick in split[:MOST_DISPUTED]],
    )


def _counts(verdicts: Counter[str]) -> list[int]:
    return [verdicts[verdict] for verdict in Verdict.values]


def _discord(counts: list[int]) -> tuple[int, int]:
    """Count the pairs of editors who differ, then those as far apart as keeping and rejecting."""
    keep, edit, reject = counts
    return keep * edit + edit * reject + keep * reject, keep * reject


def _sides(said: dict[User, str]) -> list[tuple[str, list[User]]]:
    editors = sorted(said, key=str)
    sides = ((label, [e for e in editors if said[e] == value]) for value, label in Verdict.choices)
    return [(label, side) for label, side in sides if side]
