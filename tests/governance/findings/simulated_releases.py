"""Simulate releases through the real weighting and disclosure code, and judge what they claim.

An answer is a normal score, cut into options. The score adds the item's leaning, the mood of the
person's event on that item, and noise. Each event lies in one region and one wave, and draws ages
of its own, so its mood looks like a difference between groups or waves.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import ndtr

import weighting
from governance.findings.candidates import LEAST_SIDE, Kind, supported
from governance.findings.claims import Claims
from governance.releases import records, waves
from governance.releases.figures import Basis, Comparison
from tabular.writer import write_table
from weighting import result_tables
from weighting.runs import membership

TARGETS = {
    "age": {"18-29": 0.25, "30-44": 0.27, "45-59": 0.25, "60+": 0.23},
    "sex": {"Female": 0.53, "Male": 0.47},
    "region": {"North": 0.3, "South": 0.5, "West": 0.2},
}
# No target describes faith, and two of its levels are small.
FAITHS = {"Christian": 0.7, "None": 0.2, "Muslim": 0.06, "Other": 0.04}
SCALE = "Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"
CUTS = np.array([-1.1, -0.35, 0.35, 1.1])
# At 0.35 exactly half agree, and at 0 both sides are equal, so a claim of either lead is false.
LEANINGS = 0.35, 0, -0.35, 0.9, -1.5, 0.6
# How far a real difference moves scores: about 20 points of agreement.
SHIFT = 0.5


@dataclass(frozen=True)
class Scenario:
    """Say how people come. `alike` is the part of a score's variance that is the event's.

    `spread` and `unequal` are the standard deviations of the logarithms of base weights and of
    events' sizes. Each item is put to the share `asked`. Events have a mood on one item in
    every `moody`.
    """

    people: int = 1200
    events: int = 0
    alike: float = 0.05
    unequal: float = 0.7
    spread: float = 0.5
    waves: int = 1
    asked: float = 1
    items: int = 24
    moody: int = 1


@dataclass(frozen=True)
class Simulated:
    """Hold a release's sample and card, and how far men and the last wave differ on each item."""

    records: list
    card: dict
    of_men: np.ndarray
    of_last_wave: np.ndarray
    waves: int

    def truth(self, record, cell, places):
        """Return the population's share, in a cell, of the options at these places."""
        item = int(record["item_id"][1:])
        men = {"Male": 1, "Female": 0}.get(cell.get("level"), TARGETS["sex"]["Male"])
        late = cell["order"] == self.waves if "order" in cell else 1 / self.waves
        chance = np.outer([1 - men, men], [1 - late, late])
        shifts = np.add.outer([0, self.of_men[item]], [0, self.of_last_wave[item]])
        below = ndtr(_cuts(item) - _leaning(item) - shifts[..., None])
        shares = np.diff(below, prepend=0, append=1)[..., list(places)].sum(axis=-1)
        return float((chance * shares).sum())


def release(scenario, rng, has_differences=False):
    """Simulate one. With differences, men differ on a quarter of the items, and so does a wave."""
    place = np.arange(scenario.items)
    of_men = SHIFT * has_differences * (place % 4 == 0)
    of_last_wave = SHIFT * has_differences * (place % 4 == 1) * (scenario.waves > 1)
    people = _people(scenario, rng)
    scores = rng.normal(size=(scenario.people, scenario.items))
    if scenario.events:
        moods = rng.normal(size=(scenario.events, scenario.items))[people["event"]]
        alike = scenario.alike * (place % scenario.moody == 0)
        scores = (1 - alike) ** 0.5 * scores + alike**0.5 * moods
    scores += np.outer(people["sex"] == "Male", of_men)
    scores += np.outer(people["wave"] == 2020 + scenario.waves, of_last_wave)
    options = np.array([np.searchsorted(_cuts(i), scores[:, i] + _leaning(i)) + 1 for i in place])
    item, who = np.nonzero(rng.random(options.shape) < scenario.asked)
    answers = pd.DataFrame(
        {"respondent_id": who, "item_id": np.char.add("q", item.astype(str))}
    ).assign(option=options[item, who])
    run = weighting.weigh(
        people,
        TARGETS,
        answers,
        pd.DataFrame(map(_item, place)),
        by=[*TARGETS, "faith"],
        wave="wave" if scenario.waves > 1 else None,
    )._run
    return Simulated(*_disclosed(run), of_men, of_last_wave, scenario.waves)


def judged(simulated):
    """Count a release's true and false claims, and the intervals that hold the truth."""
    claims, counts = Claims(simulated.records, simulated.card), Counter()
    for finding in supported(claims):
        if finding.kind is not Kind.FIGURE:
            family = finding.kind if finding.claims_difference else "everyone"
            counts[f"{'true' if _holds(finding, simulated) else 'false'} {family}"] += 1
    for record in claims.records:
        cells = {
            "everyone": [record],
            "group": record["subgroups"],
            "wave": record.get("waves", ()),
        }
        for name, own in cells.items():
            for cell in own:
                for share in claims.totals(record, cell).main:
                    truth = simulated.truth(record, cell, share.places)
                    counts[f"{name} intervals"] += 1
                    counts[f"{name} covered"] += share.low <= truth <= share.high
        item = int(record["item_id"][1:])
        if simulated.of_men[item]:
            counts["group differences"] += 1
            counts["group differences found"] += any(
                claims.compare(record, cell).differs
                for cell in record["subgroups"]
                if cell["variable"] == "sex"
            )
        if simulated.of_last_wave[item]:
            counts["changes"] += 1
            counts["changes found"] += any(each.differs for each in claims.changes(record))
    return counts


def _holds(finding, simulated):
    record, hair = finding.record, 1e-9
    if found := finding.comparison:
        sides = found.cell, found.other_cell
        own, other = (simulated.truth(record, cell, found.share.places) for cell in sides)
        return (own - other) * found.points > hair
    truths = [simulated.truth(record, record, share.places) for share in finding.shares]
    return {
        Kind.MAJORITY: truths[0] > 0.5 + hair,
        Kind.MINORITY: truths[0] < 0.5 - hair,
        Kind.LEAN: truths[0] > truths[-1] + hair,
        Kind.DIVIDED: min(truths) > LEAST_SIDE,
    }[finding.kind]


def _people(scenario, rng):
    count, events = scenario.people, scenario.events or scenario.people
    wave = np.arange(count) * scenario.waves // count
    event = np.arange(count)
    if scenario.events:
        each = events // scenario.waves
        sizes = rng.lognormal(0, scenario.unequal, (scenario.waves, each))
        event = np.concatenate(
            [
                number * each + rng.choice(each, (wave == number).sum(), p=own / own.sum())
                for number, own in enumerate(sizes)
            ]
        )
    ages = rng.dirichlet([5, 4, 3, 2], events).cumsum(axis=1)[event, :-1]
    people = pd.DataFrame(
        {
            "respondent_id": np.arange(count),
            "wave": 2021 + wave,
            "age": np.take(list(TARGETS["age"]), (rng.random((count, 1)) > ages).sum(axis=1)),
            "sex": rng.choice(list(TARGETS["sex"]), count, p=[0.65, 0.35]),
            "region": np.take(list(TARGETS["region"]), event % 3),
            "faith": rng.choice(list(FAITHS), count, p=list(FAITHS.values())),
            "base_weight": rng.lognormal(0, scenario.spread, count),
        }
    )
    return people.assign(event=event) if scenario.events else people


def _is_knowledge(item):
    return item % 8 == 7


def _cuts(item):
    return CUTS[[0, 1, 2]] if _is_knowledge(item) else CUTS


def _leaning(item):
    return LEANINGS[item % len(LEANINGS)]


def _item(item):
    row = {"item_id": f"q{item}", "kind": "value", "text": f"Statement {item} holds."}
    labels = SCALE
    if _is_knowledge(item):
        row |= {"kind": "knowledge", "text": f"Which is {item}?", "answer": "4"}
        labels = "Oak", "Elm", "Ash", "Fir"
    return row | {f"option_{number}": label for number, label in enumerate(labels, 1)}


def _disclosed(run):
    """Return the records of a first release, and the parts of its card that claims read."""
    with TemporaryDirectory() as folder:
        membership.save(run, Path(folder))
        write_table(result_tables.weights(run), Path(folder, "weights.csv"))
        basis = Basis(membership.load(Path(folder), "rake"), "")
    comparison, items = Comparison(basis, np.zeros(len(run.weights), bool), []), run.dataset()
    lines = [
        records.record_of(item, comparison.of_item(item, place, 1).cells, "", basis.wave_names)
        for place, item in enumerate(items)
    ]
    margins = [
        {
            "variable": row["variable"],
            "levels": [
                {"level": row["level"]} | {n: round(100 * row[n]) for n in ("sample", "weighted")}
            ],
        }
        for row in basis.pooled.levels
    ]
    card = {
        "margins": margins,
        "people": {"design_effect": round(run.summary()["design_effect"], 1)},
    }
    return waves.with_changes(lines, items) if basis.wave_names else lines, card
