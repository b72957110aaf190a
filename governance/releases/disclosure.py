"""Decide which figures of one item may be shown, given all that earlier releases showed.

A cell is everyone who answered the item, or those of them in one level of a variable. The waves
are one more variable, and a named group is a variable with one level, of the same name. Every array
has an entry for each person who is behind the item now.

An id proves that two people are the same, but never that they differ: whoever has gone may be back
under another. So the people who went from a cell are taken to be among those who came.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from governance.releases import differences
from governance.releases.differences import EQUAL, LEAST_CHANGE, is_spread
from tabular.smallest_cell import SMALLEST_CELL

_EDGES = (
    40,
    50,
    75,
    *(int(step * 10**power) for power in range(2, 8) for step in (1, 1.5, 2, 3, 5, 7.5)),
)
BANDS = (SMALLEST_CELL, *(edge for edge in _EDGES if edge > SMALLEST_CELL))
# A combination that leaves nobody this part of a mean weight is lost in the figures' rounding.
NEGLIGIBLE = 0.1
# How much of a reweighting's Σd² may be owed to a few people who came or went at the same time.
FEW_MAY_HOLD = 0.1
# A level with this share of an item's people has nearly the figure of everyone.
DOMINANT = 2 / 3
# Such a level is hidden in place of one that is this many times smaller.
MUCH_SMALLER = 3
# Levels that are within this factor of the smallest take turns at being hidden.
SIMILAR = 2

Key = tuple[str, str]
EVERYONE: Key = ("", "")
Figures = dict[str, Any]
Test = Callable[[np.ndarray], bool]


@dataclass(frozen=True)
class Cell:
    """Hold a cell that a release showed.

    Only `figures` ever leave the server.

    `n`, and the sum and the range of the weights, stand in for people who have gone since.
    """

    figures: Figures
    n: int
    total: float
    lightest: float
    heaviest: float

    @property
    def source(self) -> int:
        """Return the number of the release that worked its figures out."""
        return int(self.figures["figures_from"])


Cells = dict[Key, Cell]


@dataclass(frozen=True)
class Present:
    """Hold the item in the run that is to be released. `members` marks the people of each cell.

    `turn` is any number that differs between items, and says nothing of their people.
    `smallest` is the fewest people in a new cell of a subgroup, and in the rest that it leaves.
    `is_head_count` means that the figures count people, so a dominant level's is not everyone's.
    """

    weights: np.ndarray
    members: Mapping[Key, np.ndarray]
    figures: Mapping[Key, Figures]
    turn: int = 0
    smallest: int = SMALLEST_CELL
    is_head_count: bool = False

    def cell(self, key: Key) -> Cell:
        """Work a cell out afresh, from the present people."""
        own = self.weights[self.members[key]]
        return Cell(self.figures[key], len(own), *map(float, (own.sum(), own.min(), own.max())))


@dataclass(frozen=True)
class Earlier:
    """Hold the item in an earlier release, with the `cells` that it showed.

    `weights` and `members` say where the present people stood then. `newcomers` marks those who may
    have been there under another id. `is_alike` means that the method and targets were the same as
    now, and `is_reworded` that the item had another wording.
    """

    version: int
    cells: Cells
    weights: np.ndarray
    members: Mapping[Key, np.ndarray]
    newcomers: np.ndarray
    is_alike: bool = True
    is_reworded: bool = False

    @property
    def may_be_repeated(self) -> bool:
        """Tell whether its figures still hold: the weighting and the wording are the same."""
        return self.is_alike and not self.is_reworded

    def means_others(self, key: Key, now: Present) -> bool:
        """Tell whether a named group has been defined anew, so that its old figure is another's."""
        if not (_is_group(key) and key in self.members and key in now.members):
            return False
        moved = (self.members[key] != now.members[key]) & self.members[EVERYONE]
        # Someone who has since answered a later stratum can join a group that is defined as it was.
        variables = {variable for variable, _ in self.members}
        for level, members in now.members.items():
            if level[0] in variables and not _is_group(level):
                moved &= members == self.members.get(level, False)
        return bool(moved.any())

    def worked_out(self) -> Iterator[tuple[Key, Cell, np.ndarray]]:
        """Yield the cells that were new in this release, each with those who were in it."""
        for key, cell in self.cells.items():
            if cell.source == self.version:
                yield key, cell, self.members.get(key, np.zeros(len(self.weights), bool))

    def rests(self) -> Iterator[tuple[Key, Cell, np.ndarray]]:
        """Yield the same for each variable's rest: everyone, less the levels that were new."""
        rests: dict[str, tuple[Cell, np.ndarray]] = {}
        for (variable, _), cell, members in self.worked_out():
            rest, left = rests.get(variable, (self.cells[EVERYONE], self.members[EVERYONE]))
            rest = replace(rest, figures={}, n=rest.n - cell.n, total=rest.total - cell.total)
            rests[variable] = rest, left & ~members
        for variable, (rest, left) in rests.items():
            if rest.n > 0:
                yield (variable, ""), rest, left


def band(count: float) -> int:
    """Return the lower edge of the band that a count is in, or 0 under the least."""
    return (0, *BANDS)[bisect_right(BANDS, count)]


def band_label(edge: int) -> str:
    """Return a band in words, such as "30 to 39"."""
    return f"{edge:,} to {BANDS[BANDS.index(edge) + 1] - 1:,}" if edge else f"under {SMALLEST_CELL}"


def disclose(now: Present, history: Sequence[Earlier]) -> Cells:
    """Return the cells to show: worked out afresh, or repeated from `history` (oldest first).

    Repeating a figure tells nobody anything new. But only a figure of the same weighting is
    repeated, so that a corrected release holds nothing of the wrong one.
    """
    if EVERYONE not in now.figures:
        return {}
    known = [_Known(now, past, *each) for past in history for each in past.worked_out()]
    rests = [_Known(now, past, *each) for past in history for each in past.rests()]
    wholes = [each for each in known if each.key == EVERYONE]
    replaced = [each for each in wholes if each.has_other_answers]
    outdated = {each.past.version for each in replaced}
    cleared = {each.past.version for each in replaced if not each.may_be_recoded}
    whole = _Judge(
        now,
        [each for each in known if each.past.version not in cleared],
        [each for each in rests if each.past.version not in cleared],
        outdated,
    )
    if not (everyone := whole.choose(EVERYONE)):
        return {}
    shown, settled = {EVERYONE: everyone}, set()
    # Named groups come last, and get only what the strata's own cells leave room for.
    variables = dict.fromkeys(key[0] for key in sorted(now.members, key=_is_group) if key[0])
    if source := next((each for each in wholes if each.cell is everyone), None):
        shown = _as_last_shown(everyone, now, history)
        # With the very same people, a variable that is new can be added.
        if not source.is_unchanged:
            return shown
        settled = {variable for variable, _ in shown}
    judge = _Judge(now, known, rests, outdated, [EVERYONE])
    for variable in (each for each in variables if each not in settled):
        shown |= judge.levels(variable)
    return shown


def _is_group(key: Key) -> bool:
    return key != EVERYONE and key[0] == key[1]


def _as_last_shown(everyone: Cell, now: Present, history: Sequence[Earlier]) -> Cells:
    variables = {variable for variable, _ in now.members}
    alike = [past for past in history if past.may_be_repeated]
    last = [past for past in alike if past.cells.get(EVERYONE) == everyone][-1]
    sources = {past.version for past in alike}
    return {
        key: cell
        for key, cell in last.cells.items()
        if key == EVERYONE
        or (key[0] in variables and cell.source in sources and not last.means_others(key, now))
    }


@dataclass(frozen=True)
class _Guess:
    """Hold an earlier figure as weights of the present people, and of those gone for certain.

    `doubt` is the present weight of the heaviest person who is only guessed to be the same. They
    may be someone else, or have another answer, so a change has to cover that much too.
    """

    weights: np.ndarray
    gone: np.ndarray
    doubt: float

    def padded(self, places: int) -> np.ndarray:
        """Return the weights, with those of the people who are gone filling `places` more."""
        return np.concatenate([self.weights, self.gone, np.zeros(places - len(self.gone))])


@dataclass(frozen=True)
class _Known:
    """Compare the present run with a figure that an earlier release worked out."""

    now: Present
    past: Earlier
    key: Key
    cell: Cell
    members: np.ndarray

    @cached_property
    def gone(self) -> int:
        """Count the cell's people who cannot be found among the present ones."""
        return max(self.cell.n - int(self.members.sum()), 0)

    @cached_property
    def guess(self) -> _Guess:
        return self.guess_within(self.now.members.get(self.key, self.past.newcomers))

    def guess_within(self, members: np.ndarray) -> _Guess:
        """Take those who went to be the heaviest newcomers among `members`, weighed as they are.

        That is the case in which the fewest people account for a change.
        """
        weights, now, cell = self.past.weights * self.members, self.now.weights, self.cell
        if not self.gone:
            return _Guess(weights, np.zeros(0), 0)
        total = max(cell.total - weights.sum(), cell.lightest * self.gone)
        heaviest = min(cell.heaviest, total - cell.lightest * (self.gone - 1))
        came = np.flatnonzero(members & self.past.newcomers & (now > 0))
        back = came[np.argsort(-now[came], kind="stable")[: self.gone]]
        mean = total / self.gone
        # Those who are gone for certain are as unequal as the range of the weights allows.
        unmatched, step = self.gone - len(back), heaviest - cell.lightest
        spare = (mean - cell.lightest) * unmatched - step * np.arange(unmatched)
        gone = cell.lightest + spare.clip(0, max(step, 0))
        if not len(back):
            return _Guess(weights, gone, 0)
        scale = (differences.scales(now * members, weights) or [now[back].mean() / mean])[-1]
        weights[back] = now[back] / scale
        doubt = max(now[back].max(), heaviest * scale)
        return _Guess(weights, gone, doubt)

    def moved(self, members: np.ndarray) -> int:
        """Count the fewest people who can have come or gone between this cell and `members`."""
        guess = self.guess_within(members)
        differs = (guess.weights > 0) != (members & (self.now.weights > 0))
        return int(differs.sum()) + len(guess.gone)

    @property
    def is_unchanged(self) -> bool:
        members = self.now.members[self.key]
        return not (self.gone or self.moved(members)) and self._has_same_shares

    def allows(self, key: Key, members: np.ndarray) -> bool:
        """Tell whether ten people or none account for the difference from a present cell."""
        # A level may have been renamed, or have changed names with another.
        is_renamed = all(self.key) and self.key not in self.now.members
        guess = self.guess_within(members) if self.key[0] == key[0] or is_renamed else self.guess
        common = np.count_nonzero(guess.weights[members])
        if key != self.key and 2 * common < max(self.cell.n, members.sum()):
            return True
        now = self.now.weights * members
        now, before = np.append(now, np.zeros(len(guess.gone))), guess.padded(len(guess.gone))
        movers = (now > 0) != (before > 0)
        for scale in differences.scales(now, before) or [now.sum() / before.sum()]:
            d = now - scale * before
            if np.abs(d).max() < EQUAL * now[now > 0].mean():
                return not guess.doubt and (key != self.key or self._has_same_shares)
            if movers.sum() < LEAST_CHANGE and d[movers] @ d[movers] > FEW_MAY_HOLD * (d @ d):
                return False
            if not _passes(is_spread, d, guess.doubt):
                return False
        return True

    @cached_property
    def has_other_answers(self) -> bool:
        """Tell whether the shares have moved further than nine people's answers could move them."""
        return self.past.is_alike and self._is_beyond_nine(np.array)

    @property
    def may_be_recoded(self) -> bool:
        """Tell whether these may be the same answers under other options, but for a few people."""
        is_near = 0 < self.moved(self.now.members[self.key]) < LEAST_CHANGE
        return is_near and not self._is_beyond_nine(np.sort)

    def _is_beyond_nine(self, arranged: Callable[[list[float]], np.ndarray]) -> bool:
        then, shares = self.cell.figures.get("shares"), self.now.figures[self.key].get("shares")
        if not (then and shares) or len(then) != len(shares):
            return False
        places = len(self.guess.gone)
        now, before = np.append(self.now.weights, np.zeros(places)), self.guess.padded(places)
        now, before = now / now.sum(), before / before.sum()
        nine = np.sort(np.maximum(now, before))[1 - LEAST_CHANGE :].sum()
        reach = nine + np.abs(now - before).sum() / 2 + 0.005 * len(shares)
        return bool(np.abs(arranged(then) - arranged(shares)).sum() / 2 > reach)

    @property
    def _has_same_shares(self) -> bool:
        return self.cell.figures.get("shares") == self.now.figures.get(self.key, {}).get("shares")


@dataclass
class _Judge:
    """Choose an item's cells one by one.

    `fresh` has the keys of those worked out so far.

    The releases numbered in `outdated` rest on other answers, and are not repeated.
    """

    now: Present
    known: list[_Known]
    rests: list[_Known]
    outdated: set[int]
    fresh: list[Key] = field(default_factory=list)

    def levels(self, variable: str) -> Cells:
        """Choose a variable's levels, and hide one more where the rest would be too few."""
        members = {key: own for key, own in self.now.members.items() if key[0] == variable}
        shown = {key: cell for key in members if (cell := self._nearly_the_same(key))}
        rest = self.now.members[EVERYONE].copy()
        unsolved = rest.copy()
        for key in shown:
            rest &= ~members[key]
        large = [
            key
            for key in members
            if key not in shown and self._is_large(members[key], self.now.smallest)
        ]
        for key in self._in_order(large, rest):
            # Everyone less the cells that are shown leaves the hidden and the blank, as one more.
            left = rest & ~members[key]
            if self._is_few(left):
                if repeated := self._repeatable(key):
                    shown[key] = repeated[0].cell
                continue
            # A repeated cell cannot be taken off exactly, so the new ones leave their own rest.
            count = len(self.fresh)
            if cell := self.choose(key, unsolved & ~members[key]):
                shown[key], rest = cell, left
            if len(self.fresh) > count:
                unsolved &= ~members[key]
        return {key: shown[key] for key in members if key in shown}

    def choose(self, key: Key, rest: np.ndarray | None = None) -> Cell | None:
        """Return the cell to show, new or repeated, or None to hide it.

        `rest` marks those whose figure would follow by subtraction if this cell were new.
        """
        if cell := self._nearly_the_same(key):
            return cell
        least = SMALLEST_CELL if key == EVERYONE else self.now.smallest
        if key not in self.now.figures or not self._is_large(self.now.members[key], least):
            return None
        is_rest_safe = rest is None or not rest.any() or self._is_allowed((key[0], ""), rest)
        if is_rest_safe and self._may_be_worked_out(key):
            self.fresh.append(key)
            return self.now.cell(key)
        return next((each.cell for each in self._repeatable(key)), None)

    def _in_order(self, keys: list[Key], rest: np.ndarray) -> list[Key]:
        """Put the levels in order of size. If one must cover for a few people, it comes last.

        That is one that no release has shown, if possible. A dominant level gives way to a small
        one. Otherwise the smallest take turns, so that the loss is shared among them.
        """
        sizes = {key: int(self.now.members[key].sum()) for key in keys}
        ordered = sorted(keys, key=lambda key: -sizes[key])
        if not keys or not self._is_few(rest & ~np.any([self.now.members[k] for k in keys], 0)):
            return ordered
        spare = [key for key in ordered if not self._repeatable(key)] or ordered
        most, least = sizes[spare[0]], sizes[spare[-1]]
        if not self.now.is_head_count and most >= max(DOMINANT * len(rest), MUCH_SMALLER * least):
            last = spare[0]
        else:
            similar = [key for key in reversed(spare) if sizes[key] < SIMILAR * least]
            last = similar[self.now.turn % len(similar)]
        return sorted(ordered, key=lambda key: key == last)

    def _is_few(self, members: np.ndarray) -> bool:
        return bool(members.any()) and not self._is_large(members, self.now.smallest)

    def _is_large(self, members: np.ndarray, least: int) -> bool:
        own = self.now.weights[members]
        return len(own.nonzero()[0]) >= least and differences.has_weight_for_ten(own)

    def _repeatable(self, key: Key) -> list[_Known]:
        return [
            each
            for each in reversed(self.known)
            if each.key == key
            and each.past.may_be_repeated
            and each.past.version not in self.outdated
            and not each.past.means_others(key, self.now)
        ]

    def _nearly_the_same(self, key: Key) -> Cell | None:
        members = self.now.members[key]
        near = (each for each in self._repeatable(key) if each.moved(members) < LEAST_CHANGE)
        return next((each.cell for each in near), None)

    def _is_allowed(self, key: Key, members: np.ndarray) -> bool:
        return all(each.allows(key, members) for each in (*self.known, *self.rests))

    def _may_be_worked_out(self, key: Key) -> bool:
        if not self._is_allowed(key, self.now.members[key]) or self._isolates_few(key):
            return False
        # It follows from the cells above, or it must stand apart from every combination of them.
        heads = self._left_of(key, np.sign, [])
        if np.abs(heads).max() < NEGLIGIBLE:
            return True
        if not is_spread(heads):
            return False
        alike = [each for each in self.known if each.past.is_alike]
        return self._stands_apart(key, alike, np.sign, is_spread) and self._stands_apart(
            key, self.known, np.array, differences.isolates_nobody
        )

    def _isolates_few(self, key: Key) -> bool:
        """Tell whether the cell, less some that are known of these same people, leaves under 30."""
        if key == EVERYONE:
            return False
        members = self.now.members
        cells = {each: members[each] for each in (*self.fresh, *self._standing)}
        rests: dict[str, np.ndarray] = {}
        for (variable, _), own in cells.items():
            rests[variable] = rests.get(variable, members[EVERYONE]) & ~own
        rows = np.array([*cells.values(), *rests.values(), *self._former_groups], float)
        found = differences.fewest_isolated(members[key].astype(float), rows, SMALLEST_CELL - 1)
        return 0 < found < SMALLEST_CELL

    @cached_property
    def _standing(self) -> list[Key]:
        """Return the cells that have an earlier figure of nearly the same people."""
        return [
            each.key
            for each in self.known
            if each.key in self.now.members
            and not each.past.means_others(each.key, self.now)
            and each.moved(self.now.members[each.key]) < LEAST_CHANGE
        ]

    @cached_property
    def _former_groups(self) -> list[np.ndarray]:
        """Return the named groups that were shown of these people, and are now gone or changed."""
        return [
            each.members
            for each in self.known
            if _is_group(each.key)
            and np.count_nonzero(~each.past.members[EVERYONE]) < LEAST_CHANGE
            and (each.key not in self.now.members or each.past.means_others(each.key, self.now))
        ]

    def _stands_apart(
        self, key: Key, known: Sequence[_Known], counted: Callable[[Any], np.ndarray], test: Test
    ) -> bool:
        """Test the cell against all combinations of figures, `counted` by head or by weight."""
        if not known:
            return True
        left = self._left_of(key, counted, known)
        doubt = float(counted(max(each.guess.doubt for each in known)))
        mean = counted(self.now.weights[self.now.members[key]]).mean()
        if np.abs(left).max() < NEGLIGIBLE * mean:
            return not doubt
        return _passes(test, left, doubt)

    def _left_of(
        self, key: Key, counted: Callable[[Any], np.ndarray], known: Sequence[_Known]
    ) -> np.ndarray:
        places = max((len(each.guess.gone) for each in known), default=0)
        present = self.now.weights * np.array([self.now.members[k] for k in (key, *self.fresh)])
        present = np.hstack([present, np.zeros((len(present), places))])
        rows = counted(np.vstack([present, *(each.guess.padded(places) for each in known)]))
        return differences.unexplained(rows[0], rows[1:])


def _passes(test: Test, d: np.ndarray, doubt: float) -> bool:
    """Apply a test with and without one more person, who is as heavy as `doubt`."""
    return test(d) and test(np.append(d, doubt))
