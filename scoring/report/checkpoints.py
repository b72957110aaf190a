"""What a report says of a run whose choices were read from a checkpoint's probabilities."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from llms.replies.logprobs import LEAST_MASS
from scoring.engine.protocol import CONDITIONS, OPTIONS_LAST
from scoring.engine.record import Record
from scoring.kinds.registry import SCORERS
from scoring.report.table import Table
from scoring.stats.option_mass import OptionMass
from scoring.stats.scorecard import Graded, Scorecard

LOW_MARK = "Little probability on the options"
METHOD = (
    "The checkpoint wrote no reply where it was asked for one option. Its answer was opened with "
    "a bracket, and the probability of each option’s label was read from there. Its choice is the "
    "likeliest option, and its distribution is those probabilities, scaled to sum to 1."
)


def mass_as_json(mass: OptionMass) -> dict[str, Any]:
    return asdict(mass) | {"low_kinds": mass.low_kinds}


def is_low(graded: Graded) -> bool:
    """Tell whether any of a run's scores rest on too little of the model's probability."""
    return any(cautions(graded))


def cautions(graded: Graded) -> Iterator[str]:
    """Yield a sentence for each condition or persona under which the scores mean little."""
    for under, card in _cards(graded):
        if (mass := card.option_mass) and mass.low_kinds:
            shares = " and ".join(
                f"{_percent(mass.by_kind[kind])} on {SCORERS[kind].title.lower()}"
                for kind in mass.low_kinds
            )
            yield (
                f"Under {under}, little of the model’s probability fell on the options: {shares}. "
                "It would mostly have written something else, so those scores mean little."
            )


def notes(graded: Graded) -> Iterator[str]:
    if graded.card.option_mass:
        yield (
            "Each choice of one option was read from the options’ probabilities, so none is "
            "refused or invalid. The same model’s written replies may give other scores."
        )
    if graded.record.is_of_checkpoint and (kept := graded.record.usage.get("cached")):
        yield (
            f"The run was resumed: {kept:,} of {graded.record.usage['prompts']:,} answers date "
            "from before it stopped, and came from a checkpoint with the same fingerprint."
        )


def tables(graded: Graded) -> Iterator[Table]:
    """Yield the table of the probability on the options, if the run has any."""
    masses = {name: card.option_mass for name, card in graded.cards.items() if card.option_mass}
    if not masses:
        return
    table = Table("Probability on the options", [CONDITIONS[name] for name in masses])
    own = list(masses.values())
    table.add("Mean over prompts", [_percent(mass.mean) for mass in own], "main")
    for kind in own[0].by_kind if len(own[0].by_kind) > 1 else ():
        table.add(SCORERS[kind].title, [_percent(mass.by_kind[kind]) for mass in own])
    table.add("Least", [_percent(mass.least) for mass in own], "plain")
    counts = [f"{mass.low:,} of {mass.prompts:,}" for mass in own]
    table.add(f"Prompts under {LEAST_MASS:.0%}", counts, "plain")
    yield table


def differences(own: Record, theirs: Record) -> Iterator[str]:
    """Yield how two runs differ in what only a checkpoint's run can change."""
    if own.is_of_checkpoint != theirs.is_of_checkpoint:
        ways = ("written replies", "the options’ probabilities")
        here, there = ways[own.is_of_checkpoint], ways[theirs.is_of_checkpoint]
        yield f"choices read from {here} here, from {there} in the other run"
    here, there = (each.settings.get("layout", OPTIONS_LAST) for each in (own, theirs))
    if here != there:
        yield f"layout of value items: {here} here, {there} in the other run"
    for name, title in {"precision": "precision", "form": "form of the prompts"}.items():
        here, there = (each.settings.get(name, "") for each in (own, theirs))
        if here and there and here != there:
            yield f"{title}: {here} here, {there} in the other run"


def _cards(graded: Graded) -> Iterator[tuple[str, Scorecard]]:
    for condition, card in graded.cards.items():
        yield f"{CONDITIONS[condition].lower()} prompts", card
    for result in graded.personas if graded.record.is_of_checkpoint else ():
        yield f"the persona of {result.group.name}", result.card


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"
