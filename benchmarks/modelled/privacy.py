"""How much better a release lets an attacker guess the answer of someone who was given an item.

The attacker knows everyone's demographics, weight and items. They combine their clues by a
conditional logit, which they may fit to the true answers of half the people. It is judged on the
other half: on items that they were given, and on items that they were not.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize, special

from benchmarks.modelled.released_survey import Release, Survey, dealt, release
from governance.releases.differences import is_spread
from tabular.smallest_cell import SMALLEST_BESIDE_MODELLED, SMALLEST_CELL

GOAL = 2
TAUGHT, JUDGED = 40_000, 250_000
SMALL_GROUP, NEWCOMERS, PROFILE = 250, 0.15, 6
# The variance of a released figure about its expectation, against that of one answer.
BLUR = 0.003

# For people and items, it gives clues × pairs × options.
Clues = Callable[[np.ndarray, np.ndarray], np.ndarray]


def run(scratch: Path) -> bool:
    rng = np.random.default_rng(1)
    survey = dealt(rng)
    everyone, groups = np.ones(len(survey.weights), bool), survey.groups
    now = release(survey, everyone, rng)
    in_small = groups[groups.sum(axis=1) <= SMALL_GROUP].any(axis=0)
    is_new = rng.random(len(everyone)) < NEWCOMERS
    attacker = Attacker(survey, now.with_cells_from(SMALLEST_BESIDE_MODELLED))
    changes, is_renewed = attacker.by_change(release(survey, ~is_new, rng), is_new)
    attacks = {
        "Modelled groups, added and subtracted": (attacker.clues[:1], everyone),
        "And the measured shares": (attacker.clues[:2], everyone),
        "And a profile from all their items": (attacker.clues, everyone),
        "  on people in small groups": (attacker.clues, in_small),
        "And an earlier release, on newcomers": ([*attacker.clues, changes], is_new, is_renewed),
    }
    print(f"{'Right guesses, %':44} given  not given  not given, best  from demographics")
    gaps = [_gap(name, _success(survey, rng, *attack)) for name, attack in attacks.items()]
    opted = Attacker(survey, now.with_cells_from(SMALLEST_CELL)).clues
    _gap("Not by default: measured cells of 30", _success(survey, rng, opted, everyone))
    _one_person_apart(survey, rng)
    return max(gaps) <= GOAL


def _gap(name: str, success: list[float]) -> float:
    print(f"{name:44}", *map(format, success, ("5.1f", "10.1f", "16.1f", "18.1f")), flush=True)
    return success[0] - success[2]


class Attacker:
    """Draw from a release every linear clue to one person's answer."""

    def __init__(self, survey: Survey, shown: Release) -> None:
        self.survey, self.shown, self.groups = survey, shown, survey.groups
        weighted = shown.totals * survey.weights
        # The least-squares share of each person, from the shares of all groups.
        inverse = np.linalg.pinv(weighted @ shown.totals.T, 1e-9)
        self.parts = self.groups.T @ inverse * weighted.sum(axis=1)
        self.clues: list[Clues] = [self.by_demographics, self.by_direct_cells, self.by_profile]
        self.everyone = shown.modelled[0] + 0.01
        self.surplus = np.zeros_like(shown.direct)
        for item, people in enumerate(survey.given):
            cells = np.flatnonzero(~np.isnan(shown.direct[:, item, 0]))
            shares = self.groups[np.ix_(cells, people)] * survey.weights[people]
            shares /= (totals := shares.sum(axis=1, keepdims=True))
            left = shown.direct[cells, item] - shares @ self.parts[people] @ shown.modelled[:, item]
            solved = np.linalg.solve(shares @ shares.T + BLUR * np.eye(len(cells)), left)
            self.surplus[cells, item] = solved / totals
        apart = (shown.modelled - shown.modelled[0]) / np.sqrt(self.everyone)
        axes = np.linalg.svd(apart.reshape(len(apart), -1), full_matrices=False)[2][:PROFILE]
        self.axes = axes.reshape(-1, *apart.shape[1:]) / np.sqrt(self.everyone)
        self.profile = np.zeros((PROFILE, len(survey.weights)))
        for item, people in enumerate(survey.given):
            own = self.groups[:, people].T @ self.surplus[:, item] * survey.weights[people, None]
            self.profile[:, people] += self.axes[:, item] @ own.T

    def by_demographics(self, who: np.ndarray, item: np.ndarray) -> np.ndarray:
        theirs = _combined(self.parts.T, self.shown.modelled, who, item)
        mean = _combined(self.groups / self.groups.sum(axis=0), self.shown.modelled, who, item)
        return np.log([theirs.clip(0) + 0.01, mean + 0.01, self.everyone[item]])

    def by_direct_cells(self, who: np.ndarray, item: np.ndarray) -> np.ndarray:
        own = self._own(who, item)
        return np.array([own, own / self.everyone[item]])

    def by_profile(self, who: np.ndarray, item: np.ndarray) -> np.ndarray:
        """Average the direct cells' clues over all of a person's other items."""
        axes = self.axes[:, item]
        here = (axes * self._own(who, item)).sum(axis=2) * self.survey.was_given[item, who]
        return axes * (self.profile[:, who] - here)[:, :, None]

    def by_change(self, before: Release, is_new: np.ndarray) -> tuple[Clues, np.ndarray]:
        """Subtract an earlier release. Also mark the items whose figures a release would renew."""
        people = self.survey.given
        weights, came = self.survey.weights[people], is_new[people]
        expected = np.einsum("ipg,gio->ipo", self.parts[people], self.shown.modelled, optimize=True)
        left = []
        for counted, kind in ((weights, "direct"), (np.ones(people.shape), "modelled")):
            now, then = getattr(self.shown, kind)[0], getattr(before, kind)[0]
            change = now * counted.sum(1)[:, None] - then * (counted * ~came).sum(1)[:, None]
            change -= np.einsum("ip,ipo->io", counted * came, expected)
            left.append(change / ((counted * came) ** 2).sum(1)[:, None] / self.everyone)

        def clues(who: np.ndarray, item: np.ndarray) -> np.ndarray:
            return np.array([left[0][item] * self.survey.weights[who, None], left[1][item]])

        return clues, np.array([is_spread(each) for each in weights * came])

    def _own(self, who: np.ndarray, item: np.ndarray) -> np.ndarray:
        return _combined(self.groups * self.survey.weights, self.surplus, who, item)


def _combined(
    parts: np.ndarray, figures: np.ndarray, who: np.ndarray, item: np.ndarray
) -> np.ndarray:
    return sum(own[who, None] * shares[item] for own, shares in zip(parts, figures, strict=True))


def _success(
    survey: Survey,
    rng: np.random.Generator,
    sources: list[Clues],
    people: np.ndarray,
    items: np.ndarray | None = None,
) -> list[float]:
    """Return the percentage of right guesses on given items, and three on items not given.

    Those are by the same rule, by the rule that is best for them, and by demographics alone.
    """
    was_given = survey.was_given
    eligible = (survey.opinions >= 0) & people & (True if items is None else items[:, None])
    is_taught = rng.random(len(people)) < 0.5

    def cases(among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        found = np.flatnonzero(eligible & among)
        item, who = np.divmod(rng.choice(found, min(count, len(found)), False), len(people))
        clues = np.concatenate([source(who, item) for source in sources], dtype=np.float32)
        return clues, survey.opinions[item, who]

    given, others = (cases(among & ~is_taught, JUDGED) for among in (was_given, ~was_given))
    rule = _fitted(*cases(was_given & is_taught, TAUGHT))
    clues, chosen = cases(~was_given & is_taught, TAUGHT)
    plain = np.append(_fitted(clues[:3], chosen), np.zeros(len(clues) - 3))
    trials = ((rule, given), (rule, others), (_fitted(clues, chosen), others), (plain, others))
    return [100 * np.mean(np.tensordot(r, c, 1).argmax(axis=1) == y) for r, (c, y) in trials]


def _fitted(clues: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Return the conditional logit's coefficient for each clue."""
    scale = clues.std(axis=(1, 2)) + 1e-12
    clues = clues / scale[:, None, None]
    at_chosen = clues[:, np.arange(len(chosen)), chosen].mean(axis=1)

    def loss(rule: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.tensordot(rule, clues, 1)
        slope = np.tensordot(clues, special.softmax(odds, axis=1), 2) / len(chosen)
        return special.logsumexp(odds, axis=1).mean() - rule @ at_chosen, slope - at_chosen

    return optimize.minimize(loss, np.zeros(len(clues)), jac=True, tol=1e-4).x / scale


def _one_person_apart(survey: Survey, rng: np.random.Generator) -> None:
    """Add named groups that each hold a released level and one more person, and subtract."""
    levels = [own for own in survey.groups if own.sum() <= SMALL_GROUP]
    targets = [rng.choice(np.flatnonzero(~own & (survey.weights > 2))) for own in levels]
    unions = [own | (np.arange(len(own)) == who) for own, who in zip(levels, targets, strict=True)]
    survey = replace(survey, variables=survey.variables + [own - 1 for own in unions])
    item, target = np.nonzero(survey.opinions[:, targets] >= 0)
    who = np.array(targets)[target]
    for is_guarded, name in ((False, "without the rule for totals"), (True, "with it")):
        shown = release(survey, np.ones(len(survey.weights), bool), rng, is_guarded=is_guarded)
        attacker = Attacker(survey, shown.with_cells_from(SMALLEST_BESIDE_MODELLED))
        own = _combined(attacker.parts.T, shown.modelled, who, item) - shown.modelled[0, item]
        # Rounding drowns any one item, but not a projection of all items on the groups' axes.
        own = [own[target == each] for each in range(len(targets))]
        right = []
        for each, apart in enumerate(own):
            at = item[target == each]
            axes = attacker.axes[:, at] * attacker.everyone[at]
            place = np.linalg.lstsq(axes.reshape(PROFILE, -1).T, apart.ravel())[0]
            guess = (shown.modelled[0, at] + np.tensordot(place, axes, 1)).argmax(axis=1)
            right.append(np.mean(guess == survey.opinions[at, targets[each]]))
        print(f"A group plus one person, less the group, {name}: {100 * np.mean(right):.1f}% right")
